// What lies behind everything.

#include "shade/light.glsl"

vec4 backdrop_at(uvec2 pixel) {
    vec2 from_centre = vec2(ivec2(pixel)) + 0.5 - vec2(view.size) / 2;
    if (IS_OUTDOORS) {
        vec3 direction = normalize(view.basis * vec3(from_centre * vec2(1, -1), view.orthographic != 0 ? -float(view.size.y) : -view.focal));
        return vec4((HAS_TERRAIN ? sky_along(direction, 0) : surroundings(direction, 0)) * shading.exposure, 1) * shading.backdrop;
    }
    // A little noise hides the steps of so dark a gradient.
    float noise = float(scramble(pixel.y << 16 | pixel.x) & 0xFFu) / 255 - 0.5;
    float grey = mix(0.05, 0.018, smoothstep(0, 0.75, length(from_centre / vec2(view.size)))) + noise * 0.001;
    return vec4(vec3(0.97, 1, 1.06) * grey, -1) * shading.backdrop;
}
