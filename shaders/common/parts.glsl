// Which part of a merged mesh a triangle is of.

#include "common/payload.glsl"

// The word that ends a payload with parts: the least of them, under the width of each vertex's. NONE without parts.
uint parts_header(Words page, Words cluster) {
    uint last = u32_at(page, u32_at(cluster, CLUSTER_PAYLOAD_OFFSET) + u32_at(cluster, CLUSTER_PAYLOAD_SIZE) - 4);
    return has(u8_at(cluster, CLUSTER_EXTRAS), HAS_PARTS) ? last : NONE;
}

// Where that section starts in its payload, in words, or else where the payload ends.
uint parts_start(uint reference, uint header) {
    Words cluster = cluster_record(reference);
    uint words = header == NONE ? 0 : 1 + words_for(u8_at(cluster, CLUSTER_VERTEX_COUNT) * (header >> 24));
    return u32_at(cluster, CLUSTER_PAYLOAD_SIZE) / 4 - words;
}

uint parts_header(uint reference) {
    return parts_header(page_in(outer_of(reference)), cluster_record(reference));
}

// NONE in a mesh that is one part.
uint part_of(uint reference, uint triangle) {
    Payload payload = payload_of(reference);
    uint header = parts_header(reference), width = header >> 24, part = header;
    if (header != NONE && width > 0) {
        uint bit = parts_start(reference, header) * 32 + corners_of(payload, triangle).x * width;
        part = low_bits(header, 24) + low_bits(bits_at(payload, bit), width);
    }
    return part;
}

// Whether a cluster with this header may have a part from the first to the last of these.
bool may_have(uvec2 parts, uint header) {
    uint least = low_bits(header, 24);
    return least <= parts.y && parts.x < least + (1u << (header >> 24 & 31));
}
