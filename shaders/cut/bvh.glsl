// The `bvh` traversal. An item is an inner node whose children are to be tested. It needs no page to find its way, so
// it asks for all the pages of a view at once.

#include "reads/nodes"

// A workgroup can keep all the children of its first items, so each dispatch descends at least two levels.
const uint FIRST_ITEMS = 8, LOCAL_ITEMS = FIRST_ITEMS * MAX_NODE_CHILDREN;

Words node_record(VisibleInstance instance, uint node) {
    return words_at(nodes_address, instance.mesh.first_node + node, NODE_BYTES);
}

// Whether every cluster of a leaf's group gives way to children that are resident, so that its page need not be read.
bool is_passed_through(VisibleInstance instance, Words node, uint missing_children) {
    // Each cluster's sphere lies inside the leaf's, so none is farther than the leaf's far side.
    Lod least = lod_at(instance, node, NODE_SPHERE, NODE_LEAST_ERROR, NODE_LEAST_DISTANCE);
    least.radius = -least.radius;
    return is_too_coarse(least, cut.lod_scales[PHASE] * 0.999) && !has(u16_at(node, NODE_CHILD_MASK), missing_children);
}

void test_node(uint place, VisibleInstance instance, uint index) {
    Words node = node_record(instance, index);
    uint kind = u16_at(node, NODE_COUNT_OR_GROUP);
    bool is_leaf = has(kind, LEAF_NODE);
    Lod lod = lod_at(instance, node, NODE_SPHERE, NODE_ERROR, NODE_DISTANCE);
    // A leaf decides exactly as its group's parents do. An inner node errs towards going on.
    if (!is_too_coarse(lod, probe_scale() * (is_leaf ? 1 : 1.001))) {
        return;
    }
    uint standing = test_subtree(instance, sphere_at(node, NODE_SPHERE), box_at(node, NODE_AABB), uvec2(place, index));
    if (standing == REJECTED) {
        return;
    }
    if (!is_leaf) {
        enqueue(uvec2(place, index));
        return;
    }
    uint page = u32_at(node, NODE_LINK), entry = page_table[instance.mesh.first_page + page];
    want(instance, page, lod, standing);
    bool is_usable = standing == IN_VIEW && (entry & NO_SLOT) != NO_SLOT && is_too_coarse(lod, cut.lod_scales[PHASE]);
    if (is_usable && !is_passed_through(instance, node, entry >> 16)) {
        note_visit(instance, page);
        reach_group(place, entry & NO_SLOT, kind & ~LEAF_NODE);
    }
}

void start(uint place) {
    enqueue(uvec2(place, visible_instances[place].mesh.root_node));
}

void expand(uvec2 item, uint lane) {
    VisibleInstance instance = visible_instances[item.x];
    Words node = node_record(instance, item.y);
    if (lane < u16_at(node, NODE_COUNT_OR_GROUP)) {
        test_node(item.x, instance, u32_at(node, NODE_LINK) + lane);
    }
}

void retry(uvec2 item) {
    test_node(item.x, visible_instances[item.x], item.y);
}
