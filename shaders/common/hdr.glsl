// The way from light to a pixel's bytes.
//
// Light is linear, exposed, and multiplied by its coverage, which is its fourth channel. A negative coverage marks a
// colour that the tone map must leave as it is: an unlit material, an overlay, or the studio's backdrop.

#include "common/srgb.glsl"

// Khronos's PBR Neutral curve: colours keep their hue, and only highlights are compressed.
vec3 tone_mapped(vec3 light) {
    float darkest = min(light.r, min(light.g, light.b));
    light -= darkest < 0.08 ? darkest - 6.25 * darkest * darkest : 0.04;
    float peak = max(light.r, max(light.g, light.b)), knee = 0.76;
    float limited = 1 - (1 - knee) * (1 - knee) / (max(peak, knee) + 1 - 2 * knee);
    return peak < knee ? light : mix(vec3(limited), light * (limited / peak), 1 / (0.15 * (peak - limited) + 1));
}

// The colour that light shows as, not multiplied by its coverage.
vec3 colour_of(vec4 light) {
    vec3 whole = light.rgb * (1 / max(abs(light.a), 1e-4));
    return light.a < 0 ? whole : tone_mapped(whole);
}

// The same light, marked as needing no tone map.
vec4 displayed(vec4 light) {
    return vec4(colour_of(light), -1) * abs(light.a);
}

vec4 over(vec4 front, vec4 behind) {
    bool is_light = front.a >= 0 && behind.a >= 0;
    return (is_light ? front : displayed(front)) + (is_light ? behind : displayed(behind)) * (1 - abs(front.a));
}

uvec2 halves_of(vec4 light) {
    return uvec2(packHalf2x16(clamp(light.rg, 0, 6e4)), packHalf2x16(vec2(clamp(light.b, 0, 6e4), light.a)));
}

vec4 light_of(uvec2 halves) {
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}

// What the HDR image would hold, so that a kernel that skips the image gives the same picture.
vec4 in_halves(vec4 light) {
    return light_of(halves_of(light));
}

// sRGB, multiplied by coverage.
vec4 encoded(vec4 light) {
    return vec4(srgb_from_linear(clamp(colour_of(light), 0, 1)), 1) * abs(light.a);
}
