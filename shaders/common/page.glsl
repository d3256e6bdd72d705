// Finds records in resident pages. The host has checked every count and offset in them.

#include "reads/pool"
#include "common/words.glsl"

Words page_in(uint slot) {
    return words_at(pool_address, slot, PAGE_BYTES);
}

// A reference is a slot, or a page, above the index of a cluster or group in it.
uint reference_to(uint outer, uint index) {
    return outer << IN_PAGE_BITS | index;
}

uint outer_of(uint reference) {
    return reference >> IN_PAGE_BITS;
}

uint index_of(uint reference) {
    return low_bits(reference, IN_PAGE_BITS);
}

Words cluster_record(uint reference) {
    return words_at(uvec2(page_in(outer_of(reference))), 1, HEADER_BYTES + index_of(reference) * CLUSTER_BYTES);
}

Words group_record(uint reference) {
    Words page = page_in(outer_of(reference));
    return words_at(uvec2(page), 1, u32_at(page, HEADER_GROUPS_OFFSET) + index_of(reference) * GROUP_BYTES);
}

// The page, counted within its container, that holds the child group of a cluster that is no leaf.
uint child_page(uint reference) {
    Words page = page_in(outer_of(reference));
    uint child = u16_at(cluster_record(reference), CLUSTER_CHILD_REF);
    return u32_at(page, child >= SAME_PAGE ? HEADER_ID : u32_at(page, HEADER_CHILDREN_OFFSET) + 4 * child);
}
