// Filters textures out of one buffer. That needs no descriptor indexing, and lets any mips of any size be resident.

#include "reads/textures?"
#include "reads/texels?"
#include "common/words.glsl"
#include "common/srgb.glsl"
#include "common/surface.glsl"

ivec2 wrapped(vec2 texel, vec2 size, uvec2 wrap) {
    vec2 tile = floor((texel + 0.5) / size), inside = texel - tile * size;
    vec2 mirrored = mix(inside, size - 1 - inside, greaterThan(fract(tile / 2), vec2(0.25)));
    vec2 chosen = mix(mix(inside, mirrored, equal(wrap, uvec2(2))), texel, equal(wrap, uvec2(1)));
    // Clamped as integers too, so that not even a NaN leads outside the mip.
    return clamp(ivec2(clamp(chosen, vec2(0), size)), ivec2(0), ivec2(size) - 1);
}

// Colours are squared to be filtered, which is near enough to linear light, and far cheaper.
vec4 texel_at(Words mip, int index, bool is_colour) {
    vec4 value = unpackUnorm4x8(mip.at[index]);
    return is_colour ? vec4(value.rgb * value.rgb, value.a) : value;
}

vec4 bilinear(TextureUse map, uvec2 full_size, uint level, vec2 uv, bool is_colour, bool is_nearest) {
    vec2 size = vec2(max(full_size >> level, 1)), at = uv * size - 0.5;
    at = is_nearest ? floor(uv * size) : at;
    vec2 part = fract(at);
    ivec2 from = wrapped(floor(at), size, map.wrap), to = wrapped(floor(at) + 1, size, map.wrap);
    ivec2 rows = ivec2(from.y, to.y) * int(size.x);
    Words mip = words_at(texels_address, textures[map.index].offsets[level], 4);
    return mix(mix(texel_at(mip, rows.x + from.x, is_colour), texel_at(mip, rows.x + to.x, is_colour), part.x),
               mix(texel_at(mip, rows.y + from.x, is_colour), texel_at(mip, rows.y + to.x, is_colour), part.x), part.y);
}

// A map's coordinates at a pixel, and their derivatives along x and y, as columns.
mat3x2 footprint(TextureUse map, Triangle triangle, Weights weights) {
    mat3x2 uvs = map.uv_set == 0 ? triangle.uvs[0] : triangle.uvs[1];
    mat3x2 spans = mat3x2(vec2(0), uvs[1] - uvs[0], uvs[2] - uvs[0]);
    mat2 linear = transpose(mat2(map.row_u.xy, map.row_v.xy));
    return mat3x2(linear * (uvs * weights.at) + vec2(map.row_u.z, map.row_v.z), linear * (spans * weights.along_x), linear * (spans * weights.along_y));
}

bool is_ready(TextureUse map) {
    return map.index != NONE && textures[map.index].finest <= textures[map.index].coarsest;
}

// Trilinear taps along the longer axis of the footprint, at most `anisotropy` of them. Colours come back linear.
vec4 filtered(TextureUse map, mat3x2 uv, bool is_colour, float anisotropy) {
    uvec2 size = textures[map.index].size;
    uint finest = textures[map.index].finest, coarsest = textures[map.index].coarsest;
    vec2 lengths = vec2(length(uv[1] * vec2(size)), length(uv[2] * vec2(size)));
    float major = max(lengths.x, lengths.y), minor = max(min(lengths.x, lengths.y), exp2(float(finest)));
    uint taps = clamp(uint(min(major / minor + 0.75, anisotropy)), 1, uint(anisotropy));
    float level = clamp(log2(max(major / float(taps), 1)), float(finest), float(coarsest));
    uint finer = clamp(uint(level), finest, coarsest), mips = finer < coarsest && fract(level) > 0 ? 2 : 1;
    vec2 axis = lengths.x > lengths.y ? uv[1] : uv[2];
    bool is_nearest = map.is_nearest != 0 && major <= exp2(float(finest));

    vec4 sum = vec4(0);
    for (uint i = 0; i < taps * mips; i++) {
        bool is_coarser = i >= taps;
        float along = (float(is_coarser ? i - taps : i) + 0.5) / float(taps) - 0.5;
        sum += (is_coarser ? fract(level) : 1 - fract(level)) * bilinear(map, size, finer + uint(is_coarser), uv[0] + axis * along, is_colour, is_nearest);
    }
    sum /= float(taps);
    return is_colour ? vec4(linear_from_srgb(sqrt(sum.rgb)), sum.a) : sum;
}
