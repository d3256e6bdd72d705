// The light that comes from all round: the studio, the sky or a panorama.

#include "constant/sky"
#include "reads/shading"
#include "reads/view"
#include "reads/radiance"
#include "reads/panorama"

#define IS_STUDIO !is_on(SKY)
#define HAS_TERRAIN has(SKY, SKY_HAZY)
#define HAS_PANORAMA has(SKY, SKY_PANORAMA)

// The sky, which below the horizon is the colour of the haze. `blur` runs from 0 for a mirror to 1 for a matt surface.
vec3 sky_along(vec3 direction, float blur) {
    float height = sqrt(clamp(direction.y, 0, 1)) * (1 - 0.4 * blur), near = 0.5 + 0.5 * dot(direction, shading.light);
    float wide = near * near * near * near, narrow = wide * wide * wide * wide;
    narrow *= narrow;
    float glow = mix(wide * (1 - 0.8 * height) + narrow * narrow, 0.4 * near, blur);
    return mix(shading.skyline, shading.zenith, height) + shading.glow * glow;
}

vec3 in_panorama(vec3 direction) {
    return vec3(shading.turn.x * direction.x - shading.turn.y * direction.z, direction.y, shading.turn.y * direction.x + shading.turn.x * direction.z);
}

vec3 panorama_along(vec3 direction) {
    direction = in_panorama(direction);
    // Its first and last columns repeat the other edge.
    float width = float(textureSize(panorama, 0).x), across = atan(direction.x, 1e-20 - direction.z) / (2 * PI) + 0.5;
    return textureLod(panorama, vec2((1 + across * (width - 2)) / width, acos(clamp(direction.y, -1, 1)) / PI), 0).rgb;
}

// One of the octahedral maps of `radiance`, as `Environment` lays them out. The middles of its outer texels lie on its edge.
vec3 radiance_along(vec3 direction, float map) {
    direction = in_panorama(direction);
    vec2 at = direction.xz / dot(abs(direction), vec3(1));
    at = direction.y >= 0 ? at : (1 - abs(at.yx)) * mix(vec2(1), vec2(-1), lessThan(at, vec2(0)));
    vec2 corner = map == 0 ? vec2(0) : vec2(MIRROR_SIDE, (map - 1) * MIRROR_SIDE / 4);
    float side = map == 0 ? MIRROR_SIDE : max(MIRROR_SIDE / 2 * exp2(-map), MATT_SIDE);
    return textureLod(radiance, (corner + 0.5 + (at * 0.5 + 0.5) * (side - 1)) / vec2(textureSize(radiance, 0)), 0).rgb;
}

vec3 built_in_along(vec3 direction, float blur) {
    float edge = 0.03 + blur;
    if (!IS_STUDIO) {
        return mix(shading.ground, sky_along(direction, blur), smoothstep(-edge, edge, direction.y));
    }
    vec3 seen = direction * view.basis;
    vec3 room = mix(vec3(0.075, 0.07, 0.065), vec3(0.30, 0.32, 0.36), smoothstep(-0.1 - edge, 0.1 + edge, seen.y));
    float soft_boxes = smoothstep(0.86 - edge, 0.86 + edge, dot(direction, shading.light)) + 0.5 * smoothstep(0.9 - edge, 0.9 + edge, seen.x);
    return room + soft_boxes * mix(1.6, 0.12, sqrt(blur));
}

// What a white, matt surface with this normal gives back.
vec3 matt_light(vec3 normal) {
    return HAS_PANORAMA ? radiance_along(normal, GLOSSY_MAPS) : built_in_along(normal, 1);
}

// What a white metal of this roughness gives back, about the direction in which a mirror would look.
vec3 glossy_light(vec3 direction, float roughness) {
    if (!HAS_PANORAMA) {
        return built_in_along(direction, roughness * roughness);
    }
    float map = clamp(roughness, 0, 0.999) * (GLOSSY_MAPS - 1);
    return mix(radiance_along(direction, floor(map)), radiance_along(direction, floor(map) + 1), fract(map));
}

// What terrain fades into along a direction, when the haze hides this much of it.
vec3 haze_along(vec3 direction, float haze) {
    if (HAS_PANORAMA && shading.shows_panorama != 0) {
        return mix(radiance_along(direction, 3), panorama_along(direction), smoothstep(0.8, 1, haze));
    }
    return sky_along(direction, 0);
}
