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
    uvec4 words = uvec4(payload.words.at[bit / 32], payload.words.at[bit / 32 + 1], 0, 0);
    if (position_bits(payload) > 32) {
        words.z = payload.words.at[bit / 32 + 2];
    }
    if (position_bits(payload) > 64) {
        words.w = payload.words.at[bit / 32 + 3];
    }
    uvec3 window = uvec3(funnel(words.x, words.y, bit % 32), funnel(words.y, words.z, bit % 32), funnel(words.z, words.w, bit % 32));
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
