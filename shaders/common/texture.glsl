// Samples textures out of the pools of tiles, and notes the tiles that it wanted. Two images hold them all, so it needs no
// descriptor indexing. A tile that is missing gives way to the next coarser, and the last to the texture's mean.

#include "constant/has_textures"
#include "constant/texturing"
#include "reads/materials"
#include "reads/textures?"
#include "reads/texture_slots?"
#include "reads/byte_pool"
#include "reads/block_pool"
#ifdef SAMPLES_DATA
#include "reads/data_pool"
#endif
#include "atomics/texture_demand?"
#include "common/srgb.glsl"
#include "common/surface.glsl"

#define HAS_BLOCKS is_on(TEXTURING & TEXTURING_BLOCKS)
#define HAS_PROBES is_on(TEXTURING & TEXTURING_PROBES)
#define HAS_DATA_MAPS is_on(TEXTURING & TEXTURING_DATA_MAPS)
#define HAS_NORMAL_MAPS is_on(TEXTURING & TEXTURING_NORMAL_MAPS)
#define UV_SETS (is_on(TEXTURING & TEXTURING_SECOND_SET) ? 2u : uint(HAS_TEXTURES))

const float ANISOTROPY = TEXTURE_ANISOTROPY;

// The finest mip that the last lookup found.
uint mip_drawn;

// A material's map at a pixel.
struct Map {
    // Its `TextureUse.word`, and the size of mip 0.
    uint word;
    uvec2 size;
    // Its coordinates, and their derivatives along x and y, as columns.
    mat3x2 uv;
};

Map map_at(uint role, Triangle triangle, Weights weights) {
    uint word = materials[triangle.material].maps[role].word, size = materials[triangle.material].maps[role].size;
    mat3x2 uvs = has(word, MAP_SECOND_SET) ? triangle.uvs[1] : triangle.uvs[0];
    mat3x2 spans = mat3x2(vec2(0), uvs[1] - uvs[0], uvs[2] - uvs[0]);
    mat3x2 uv = mat3x2(uvs * weights.at, spans * weights.along_x, spans * weights.along_y);
    if (has(word, MAP_TRANSFORMED)) {
        vec3 u = materials[triangle.material].maps[role].row_u, v = materials[triangle.material].maps[role].row_v;
        uv = transpose(mat2(u.xy, v.xy)) * uv;
        uv[0] += vec2(u.z, v.z);
    }
    return Map(word, uvec2(size & 0xFFFFu, size >> 16), uv);
}

uvec2 wrap_of(Map map) {
    return uvec2(map.word >> MAP_WRAP_SHIFT, map.word >> MAP_WRAP_SHIFT + 2) & 3u;
}

// A pixel's footprint on mip 0 of a texture.
struct Lookup {
    uint coarsest;
    // From 0 to 1, after wrapping.
    vec2 uv;
    // The longer and the shorter axis, from 0 to 1 likewise.
    vec2 major;
    vec2 minor;
    // How many probes along the longer one cover it, and at which mip.
    float probes;
    float mip;
    bool is_nearest;
};

Lookup lookup_of(Map map, float anisotropy) {
    Lookup it;
    mat3x2 uv = map.uv;
    it.coarsest = findMSB(map.size.x | map.size.y);
    vec2 mirrored = 1 - abs(fract(uv[0] / 2) * 2 - 1);
    it.uv = clamp(mix(mix(fract(uv[0]), mirrored, equal(wrap_of(map), uvec2(2))), uv[0], equal(wrap_of(map), uvec2(1))), 0, 1);
    vec2 lengths = vec2(length(uv[1] * vec2(map.size)), length(uv[2] * vec2(map.size)));
    float longer = max(lengths.x, lengths.y);
    it.major = lengths.x > lengths.y ? uv[1] : uv[2];
    it.minor = lengths.x > lengths.y ? uv[2] : uv[1];
    // Clamped as integers too, so that not even a NaN makes a long loop.
    it.probes = float(clamp(uint(min(longer / max(min(lengths.x, lengths.y), 1) + 0.75, anisotropy)), 1, uint(anisotropy)));
    // In steps, so that rounding alone never asks for a second mip.
    it.mip = min(round(32 * log2(max(longer / it.probes, 1))) / 32, float(it.coarsest));
    it.is_nearest = has(map.word, MAP_NEAREST) && longer <= 1.001;
    return it;
}

// A point of a mip, in the tile that holds it.
struct Place {
    // The tile's entry in `texture_slots`.
    uint slot;
    // In texels: the mip's size, where the point is in the slot, and how far probes may lie from it.
    vec2 size;
    vec2 at;
    vec2 reach;
};

Place place_in(Map map, Lookup lookup, uint mip, bool is_nearest, bool is_wanted) {
    uvec2 sides = max(map.size >> mip, 1);
    vec2 size = vec2(sides), at = lookup.uv * size;
    uvec2 texel = min(uvec2(at), sides - 1), tile = texel / TEXTURE_TILE_SIDE;
    // Borders repeat the texture, so any other wrap keeps off them.
    bvec2 repeats = equal(wrap_of(map), uvec2(0));
    at = is_nearest ? vec2(texel) + 0.5 : mix(clamp(at, vec2(0.5), size - 0.5), at, repeats);
    vec2 reach = mix(min(min(at, size - at) - 0.5, TEXTURE_BORDER - 1), vec2(TEXTURE_BORDER - 1), repeats);

    uint from_last = lookup.coarsest - mip, columns = (sides.x + TEXTURE_TILE_SIDE - 1) / TEXTURE_TILE_SIDE;
    uint number = textures[map.word & MAP_TEXTURE].first_tiles[min(mip, TEXTURE_TILED_MIPS - 1)] + tile.y * columns + tile.x;
    if (is_wanted && !has(texture_demand[number / 32], 1u << number % 32)) {
        atomicOr(texture_demand[number / 32], 1u << number % 32);
    }
    uint slot = texture_slots[number];
    // As `TextureInfo` lays out the tail.
    uvec2 corner = from_last >= TEXTURE_TAIL_MIPS ? uvec2(0) : from_last == 5 ? uvec2(0, 15 + 2 * TEXTURE_BORDER)
        : uvec2((2u << from_last) - 2 + (2 * TEXTURE_BORDER - 1) * from_last, 0);
    return Place(slot, size, at - vec2(tile * TEXTURE_TILE_SIDE) + vec2(corner + TEXTURE_BORDER), is_nearest ? vec2(0) : reach);
}

// The three vectors are in texels. A picture must not depend on which slot a tile is in. So the point is snapped as
// samplers snap it, which makes its sum with the slot's corner exact, and is kept off the steps at which they round.
vec4 probed(sampler2D image, uint slot, vec2 at, vec2 major, vec2 minor) {
    at = round(at * 256) / 256 + vec2((uvec2(slot, slot >> 8) & 0xFFu) * (TEXTURE_TILE_SIDE + 2 * TEXTURE_BORDER));
    if (!HAS_PROBES) {
        return textureLod(image, at, 0);
    }
    vec2 scale = 1 / vec2(textureSize(image, 0));
    return textureGrad(image, (at + 1.0 / 1024) * scale, major * scale, minor * scale);
}

// Callers give `is_colour` as a constant, since lavapipe runs both sides of a branch.
vec4 sampled(uint slot, bool is_colour, vec2 at, vec2 major, vec2 minor) {
#ifdef SAMPLES_DATA
    if (!is_colour) {
        return probed(data_pool, slot, at, major, minor);
    }
#endif
    if (HAS_BLOCKS && has(slot, TEXTURE_SLOT_IS_BLOCKS)) {
        return probed(block_pool, slot, at, major, minor);
    }
    return probed(byte_pool, slot, at, major, minor);
}

// Trilinear and anisotropic. Colours come back linear. Where the sampler takes no probes of its own, it is given each.
vec4 filtered(Map map, bool is_colour, float anisotropy) {
    Lookup lookup = lookup_of(map, anisotropy);
    float samples = HAS_PROBES ? 1 : lookup.probes, left = 1;
    uint finer = min(uint(lookup.mip), lookup.coarsest);
    vec4 sum = vec4(0);
    mip_drawn = lookup.coarsest;
    for (uint mip = finer; left > 1.0 / 256 && mip <= lookup.coarsest; mip++) {
        Place place = place_in(map, lookup, mip, lookup.is_nearest, mip <= finer + 1);
        float weight = mip == finer ? 1 - fract(lookup.mip) : left;
        vec2 major = clamp(lookup.major * place.size, -2 * place.reach, 2 * place.reach);
        vec2 minor = clamp(lookup.minor * place.size, -place.reach, place.reach);
        if (place.slot != 0) {
            float nth = 0.5;
            do {
                sum += weight / samples * sampled(place.slot, is_colour, place.at + major * (nth / samples - 0.5), major, minor);
            } while (++nth < samples);
            left -= weight;
            mip_drawn = min(mip_drawn, mip);
        }
    }
    if (left == 1) {
        vec4 mean = unpackUnorm4x8(textures[map.word & MAP_TEXTURE].mean);
        return is_colour ? vec4(linear_from_srgb(mean.rgb), mean.a) : mean;
    }
    return sum / (1 - left);
}

// The alpha that a mask is tested against. In each mip as many texels pass as at full detail, and a blend of them would
// not, so it reads one. It keeps to a mip of 16 texels or more, which can still tell a grating from a sheet.
float mask_alpha(Map map) {
    Lookup lookup = lookup_of(map, ANISOTROPY);
    uint first = min(uint(lookup.mip), max(lookup.coarsest, 4) - 4);
    for (uint mip = first; mip <= lookup.coarsest; mip++) {
        Place place = place_in(map, lookup, mip, lookup.is_nearest || first > 0 && mip == first, mip == first);
        if (place.slot != 0) {
            return sampled(place.slot, true, place.at, vec2(0), vec2(0)).a;
        }
    }
    // With no tile, an even scatter of as much as the mean.
    float scatter = fract(dot(floor(lookup.uv * 64), vec2(0.7548777, 0.5698403)));
    return scatter < unpackUnorm4x8(textures[map.word & MAP_TEXTURE].mean).a ? 1 : 0;
}
