// What lies behind everything.

#include "common/srgb.glsl"
#include "shade/environment.glsl"

vec4 backdrop_at(uvec2 pixel) {
    vec2 from_centre = vec2(ivec2(pixel)) + 0.5 - vec2(view.size) / 2;
    vec3 direction = normalize(view.basis * vec3(from_centre * vec2(1, -1), view.orthographic != 0 ? -float(view.size.y) : -view.focal));
    if (shading.background.a != 0) {
        return vec4(linear_from_srgb(shading.background.rgb), -1) * shading.backdrop;
    }
    if (HAS_PANORAMA && shading.shows_panorama != 0) {
        return vec4(panorama_along(direction) * shading.exposure, 1) * shading.backdrop;
    }
    if (has(SKY, SKY_PLAIN | SKY_HAZY)) {
        float disc = smoothstep(0.016, 0.008, distance(direction, shading.light)) * smoothstep(0, 0.02, direction.y);
        vec3 sky = (HAS_TERRAIN ? sky_along(direction, 0) : built_in_along(direction, 0)) + shading.light_colour * (2 * disc);
        return vec4(sky * shading.exposure, 1) * shading.backdrop;
    }
    // A little noise hides the steps of so dark a gradient.
    float noise = float(scramble(pixel.y << 16 | pixel.x) & 0xFFu) / 255 - 0.5;
    float grey = mix(0.05, 0.018, smoothstep(0, 0.75, length(from_centre / vec2(view.size)))) + noise * 0.001;
    return vec4(vec3(0.97, 1, 1.06) * grey, -1) * shading.backdrop;
}
