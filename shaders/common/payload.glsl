// Decodes a cluster's packed vertices and triangles.

#include "common/page.glsl"

struct Payload {
    Words words;
    uint flags;
    uint vertex_count;
    uint triangle_count;
    vec3 origin;
};

Payload payload_of(uint reference) {
    Words record = cluster_record(reference);
    Payload payload;
    payload.words = words_at(uvec2(page_in(outer_of(reference))), 1, u32_at(record, CLUSTER_PAYLOAD_OFFSET));
    payload.flags = u32_at(record, CLUSTER_ENCODING_FLAGS);
    payload.vertex_count = u8_at(record, CLUSTER_VERTEX_COUNT);
    payload.triangle_count = u8_at(record, CLUSTER_TRIANGLE_COUNT);
    payload.origin = vec3_at(record, CLUSTER_AABB);
    return payload;
}

// 32 bits from two words, starting at bit `shift` of the first.
uint funnel(uint low, uint high, uint shift) {
    return low >> shift | (high << 1) << (31 - shift);
}

uint bits_at(Payload payload, uint bit) {
    return funnel(payload.words.at[bit / 32], payload.words.at[bit / 32 + 1], bit % 32);
}

uint words_for(uint bits) {
    return (bits + 31) / 32;
}

uvec3 position_widths(Payload payload) {
    return (uvec3(payload.flags) >> (uvec3(0, 1, 2) * WIDTH_BITS)) & ((1u << WIDTH_BITS) - 1);
}

uint position_bits(Payload payload) {
    uvec3 widths = position_widths(payload);
    return widths.x + widths.y + widths.z;
}

// Every term is a small multiple of a power of two, so the result is exact, and the same in every cluster.
vec3 position_of(Payload payload, uint vertex) {
    uvec3 widths = position_widths(payload);
    uint bit = vertex * position_bits(payload);
    uvec3 window = uvec3(bits_at(payload, bit), 0, 0);
    if (position_bits(payload) > 32) {
        window.yz = uvec2(bits_at(payload, bit + 32), bits_at(payload, bit + 64));
    }
    uvec2 rest = uvec2(funnel(window.x, window.y, widths.x), funnel(window.y, window.z, widths.x));
    uvec3 steps = uvec3(window.x, rest.x, funnel(rest.x, rest.y, widths.y)) & ((uvec3(1) << widths) - 1);
    return payload.origin + vec3(ivec3(steps)) * uintBitsToFloat(payload.flags >> STEP_SHIFT << 23);
}

uint triangles_start(Payload payload) {
    return words_for(payload.vertex_count * position_bits(payload));
}

uvec3 corners_of(Payload payload, uint triangle) {
    return (uvec3(bits_at(payload, triangles_start(payload) * 32 + triangle * 24)) >> uvec3(0, 8, 16)) & 0xFFu;
}

// The attribute sections have headers, and are read in order: each reader moves `at` on to the next section.
uint attributes_start(Payload payload) {
    return triangles_start(payload) + words_for(payload.triangle_count * 24);
}

// Normals at three corners, as columns; zero without any.
mat3 read_normals(Payload payload, inout uint at, uvec3 corners) {
    mat3 normals = mat3(0);
    if (has(payload.flags, HAS_NORMALS)) {
        uint header = payload.words.at[at];
        uvec2 widths = (uvec2(header) >> uvec2(24, 28)) & 0xFu;
        [[unroll]] for (int i = 0; i < 3; i++) {
            uint bits = bits_at(payload, (at + 1) * 32 + corners[i] * (widths.x + widths.y));
            uvec2 code = ((uvec2(header) >> uvec2(0, 12)) & 0xFFFu) + (uvec2(bits, bits >> widths.x) & ((uvec2(1) << widths) - 1));
            vec2 folded = vec2(ivec2(code)) / float((1 << (NORMAL_BITS - 1)) - 1) - 1;
            float z = 1 - abs(folded.x) - abs(folded.y);
            folded += mix(vec2(min(z, 0)), vec2(-min(z, 0)), lessThan(folded, vec2(0)));
            normals[i] = normalize(vec3(folded, z));
        }
        at += 1 + words_for(payload.vertex_count * (widths.x + widths.y));
    }
    return normals;
}

uint skip_uvs(Payload payload, uint at, uint flag) {
    uint widths = payload.words.at[at + 2];
    return has(payload.flags, flag) ? at + 3 + words_for(payload.vertex_count * ((widths & 0xFFu) + (widths >> 8 & 0xFFu))) : at;
}

// One set of texture coordinates at three corners, as columns; zero if `flag` is not set.
mat3x2 read_uvs(Payload payload, inout uint at, uvec3 corners, uint flag) {
    mat3x2 uvs = mat3x2(0);
    if (has(payload.flags, flag)) {
        ivec2 base = ivec2(payload.words.at[at], payload.words.at[at + 1]);
        uvec3 header = (uvec3(payload.words.at[at + 2]) >> uvec3(0, 8, 16)) & 0xFFu;
        [[unroll]] for (int i = 0; i < 3; i++) {
            uint bit = (at + 3) * 32 + corners[i] * (header.x + header.y);
            uvec2 steps = uvec2(bits_at(payload, bit), bits_at(payload, bit + header.x)) & ((uvec2(1) << header.xy) - 1);
            uvs[i] = vec2(base + ivec2(steps)) * uintBitsToFloat(header.z << 23);
        }
    }
    at = skip_uvs(payload, at, flag);
    return uvs;
}

// Colours at three corners as stored, as columns; white without any.
mat3x4 read_colours(Payload payload, uint at, uvec3 corners) {
    uvec3 colours = uvec3(NONE);
    if (has(payload.flags, HAS_COLOURS)) {
        colours = uvec3(payload.words.at[at + corners.x], payload.words.at[at + corners.y], payload.words.at[at + corners.z]);
    }
    return mat3x4(unpackUnorm4x8(colours.x), unpackUnorm4x8(colours.y), unpackUnorm4x8(colours.z));
}
