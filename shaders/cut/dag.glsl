// The `descent` and `frontier` traversals, which follow the links in the pages. An item is a resident group, by page.

#include "atomics/claims"

// A level has about twice the groups of the one above, so each dispatch descends about five.
const uint FIRST_ITEMS = 4, LOCAL_ITEMS = 128;
const uint MAX_PROBES = 64;

// True for the first caller with this key. A key is two words, each set once, so no caller ever waits for another.
bool claim(uvec2 key) {
    uint at = scramble(scramble(key.x) + key.y);
    for (uint probe = 0; probe < MAX_PROBES; probe++) {
        at = (at + probe) & (cut.claim_count - 1);
        uint first = atomicCompSwap(claims[at].x, NONE, key.x);
        if (first == NONE || first == key.x) {
            uint second = atomicCompSwap(claims[at].y, NONE, key.y);
            if (second == NONE || second == key.y) {
                return second == NONE;
            }
        }
    }
    return fits(NONE);
}

void visit(uvec2 item) {
    if (claim(item)) {
        enqueue(item);
    }
}

// A cluster's child group, if the cut must go on to it and can; otherwise NONE.
uint child_to_visit(uint place, uint reference) {
    VisibleInstance instance = visible_instances[place];
    Words cluster = cluster_record(reference);
    Lod lod = self_lod(instance, cluster);
    if (u16_at(cluster, CLUSTER_CHILD_REF) == LEAF_CLUSTER || !is_too_coarse(lod, probe_scale())) {
        return NONE;
    }
    uint standing = test_subtree(instance, sphere_at(cluster, CLUSTER_SELF_SPHERE), box_at(cluster, CLUSTER_SUBTREE_AABB), uvec2(place, reference));
    if (standing == REJECTED) {
        return NONE;
    }
    uint page = child_page(reference);
    want(instance, page, lod, standing);
    bool goes_on = slot_of(instance, page) != NO_SLOT && is_too_coarse(lod, cut.lod_scales[PHASE]);
    return goes_on ? reference_to(page, u16_at(cluster, CLUSTER_CHILD_GROUP)) : NONE;
}

// True if it went on.
bool descend(uint place, uint reference) {
    uint child = child_to_visit(place, reference);
    if (child != NONE) {
        visit(uvec2(place, child));
    }
    return child != NONE;
}

// One lane's share of a group's clusters; true if the cut stops at any of them.
bool descend_from_group(uint place, uint reference, uint lane) {
    Words group = group_record(reference);
    uint first = reference_to(outer_of(reference), u16_at(group, GROUP_FIRST_CLUSTER));
    uint count = u16_at(group, GROUP_CLUSTER_COUNT);
    bool stops = false;
    for (uint cluster = lane; cluster < count; cluster += LANES) {
        stops = !descend(place, first + cluster) || stops;
    }
    if (lane == 0) {
        reach_group(place, outer_of(reference), index_of(reference));
    }
    return stops;
}

void start(uint place) {
    visit(uvec2(place, visible_instances[place].mesh.root_group));
}

void retry(uvec2 item) {
    descend(item.x, item.y);
}

#ifdef FRONTIER
#include "cut/frontier.glsl"
#else
void expand(uvec2 item, uint lane) {
    VisibleInstance instance = visible_instances[item.x];
    note_visit(instance, outer_of(item.y));
    descend_from_group(item.x, reference_to(slot_of(instance, outer_of(item.y)), index_of(item.y)), lane);
}
#endif
