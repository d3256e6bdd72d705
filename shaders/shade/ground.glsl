// What terrain adds to shading: haze, a lamp for caves, and grain finer than a recipe's vertices.

#include "shade/light.glsl"

// How much of a point, given from the eye, the haze hides. It closes before the last tiles, so the ground has no edge;
// other objects have none to hide, and stay in sight however far off.
float haze_over(vec3 point, bool is_terrain) {
    float thin = 1 - exp(-0.4 * shading.haze * min(length(point) * shading.haze_fade, 1));
    return mix(thin, 1, is_terrain ? smoothstep(0.35, 1, length(point.xz) * shading.haze_fade) : 0);
}

// What lights a face that daylight does not: a lamp at the eye, so that its form shows, which fades with distance.
float baked_light(vec3 normal, vec3 point, vec3 to_eye) {
    float range = view.orthographic != 0 ? 0 : length(point - view.eye) / 22;
    return (0.3 + 0.2 * normal.y + 0.8 * max(dot(normal, to_eye), 0)) * (0.25 + 0.75 / (1 + range * range));
}

// Value noise from -0.5 to 0.5 and its gradient, with `cells` in each unit of length.
vec3 noise_at(vec2 point, float cells) {
    vec2 corner = floor(point * cells), part = point * cells - corner, eased = part * part * (3 - 2 * part);
    uvec4 sides = uvec4(ivec4(corner, corner + 1)) & (uint(GRAIN_PERIOD * cells) - 1);
    uvec4 bits = sides.xzxz * 0x9E3779B1u ^ sides.yyww * 0x85EBCA77u;
    vec4 values = vec4(ivec4((bits ^ bits >> 15) * 0xC2B2AE3Du)) / 4294967296.0;
    vec2 rows = mix(values.xz, values.yw, eased.x);
    vec2 gradient = vec2(mix(values.y - values.x, values.w - values.z, eased.y), rows.y - rows.x) * 6 * part * (1 - part);
    return vec3(mix(rows.x, rows.y, eased.y), gradient);
}

// Two octaves, chosen by the size of a pixel and faded into the next two, so that neither shimmers nor pops.
void add_grain(inout Surface surface, vec3 point, vec3 to_eye, bool is_water, bool may_overhang) {
    float range = view.orthographic != 0 ? 1 : length(point - view.eye);
    float pixel = range / view.focal * inversesqrt(max(abs(dot(surface.normal, to_eye)), 0.02));
    float octave = clamp(log2(pixel * 4) / 2, is_water ? -1 : -2, 2), finer = floor(octave), fade = octave - finer;
    // Whole-number turns and shears keep the period, and hide the lattice.
    point += shading.grain_origin;
    vec2 flat_point = vec2(point.x + point.y, point.z - point.y);
    // That view is from one side, and would streak rock that faces across it.
    vec3 facing = abs(surface.normal);
    flat_point = !may_overhang ? flat_point : facing.y > 0.6 ? point.xz : facing.x > facing.z ? point.zy : point.xy;
    flat_point = is_water ? flat_point * vec2(1, 2) : flat_point;
    vec2 turned = vec2(flat_point.x + flat_point.y, flat_point.x - flat_point.y);
    float cells = exp2(-2 * finer);
    bool is_odd = (int(finer) & 1) != 0;
    vec3 grain = noise_at(is_odd ? turned : flat_point, cells) * (1 - fade) + noise_at(is_odd ? flat_point : turned, cells / 4) * fade;
    grain *= 1 - smoothstep(2, 4, pixel);
    surface.colour.rgb *= 1 + grain.x * (is_water ? 0.1 : 0.3);
    float bump = is_water ? 0.12 : mix(0.45, 0.14, surface.normal.y * surface.normal.y);
    surface.normal = normalize(surface.normal - vec3(grain.y, grain.y - grain.z, grain.z) * vec3(bump, bump * (1 - abs(surface.normal.y)), bump));
}
