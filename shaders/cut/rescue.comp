// Makes a coarser cut in the same frame, when the first one overflowed a list or did not finish.
//
// A workgroup walks the BVH of one instance depth first, with a stack of its own, so that it needs no list but the one
// that it fills. The first dispatch counts the clusters at two thresholds. The second lists those of the lower one that
// fits, or else the roots, for which there is always room. While no cut fails, both dispatches are empty.

#define RESCUE
#define BVH

#include "reads/cull_counts"
#include "writes/cut_counts"
#include "cut/cluster.glsl"
#ifdef COUNTS
#include "atomics/draw_args"
#include "writes/frontier?"
#define ASKS_FOR_NOTHING
#else
#include "cut/emit.glsl"
#endif
#include "cut/traversal.glsl"

layout(local_size_x = WORKGROUP) in;

const uint STACK_ITEMS = 1024, IS_GROUP = 1u << 31;
// An instance that needs more steps takes the next threshold. lavapipe ends an invocation's loops after 65,535 turns.
const uint MOST_STEPS = 1024;

shared uint stack[STACK_ITEMS];
// A bit for each invocation that has found an item, in this step and in the next.
shared uint finders[2][WORKGROUP / 32];
shared uint shared_word;
uint found, counted;

void enqueue(uvec2 item) {
    found = item.y;
}

void reach_group(uint place, uint slot, uint group) {
    found = IS_GROUP | reference_to(slot, group);
}

// A rescue has no second phase to put mistakes right, so it culls nothing by occlusion.
bool defers(VisibleInstance instance, Box box, uvec2 item) {
    return false;
}

void take_group(uint place, uint group, uint lane) {
    uvec2 clusters = clusters_of(group);
    for (uint cluster = lane; cluster < clusters.y; cluster += LANES) {
        VisibleInstance instance = visible_instances[place];
        uvec2 entry = uvec2(place, clusters.x + cluster);
        if (is_selected(entry, instance)) {
#ifdef COUNTS
            counted += uint(has(cut.flags, VIEW_KEEPS_CULLED) || failed_frustum_test(instance, cluster_record(entry.y)) == 0);
#else
            emit(entry, instance, failed_test(instance, cluster_record(entry.y)), DRAW_RESCUE);
#endif
        }
    }
}

// False if it ran out of steps or of stack. Items are stacked in the order of their invocations, so both dispatches
// take the very same steps.
bool walk(uint place, uint first_item) {
    uint thread = gl_LocalInvocationIndex, height = 1;
    barrier();
    if (thread == 0) {
        stack[0] = first_item;
        finders[0][0] = finders[0][1] = 0;
    }
    for (uint step = 0; step < MOST_STEPS && height > 0 && height <= STACK_ITEMS - WORKGROUP; step++) {
        barrier();
        uint taken = min(height, WORKGROUP / LANES);
        height -= taken;
        found = NONE;
        if (thread / LANES < taken) {
            uint item = stack[height + thread / LANES];
            if (has(item, IS_GROUP)) {
                take_group(place, item & ~IS_GROUP, thread % LANES);
            } else {
                expand(uvec2(place, item), thread % LANES);
            }
        }
        if (found != NONE) {
            atomicOr(finders[step % 2][thread / 32], 1u << thread % 32);
        }
        if (thread < 2) {
            finders[1 - step % 2][thread] = 0;
        }
        barrier();
        uvec2 all = uvec2(finders[step % 2][0], finders[step % 2][1]);
        if (found != NONE) {
            stack[height + (thread < 32 ? bitCount(low_bits(all.x, thread)) : bitCount(all.x) + bitCount(low_bits(all.y, thread - 32)))] = found;
        }
        height += bitCount(all.x) + bitCount(all.y);
    }
    return height == 0;
}

#ifdef COUNTS
void rescue(uint place) {
    if (place == 0 && gl_LocalInvocationIndex == 0) {
        draw_args[ARGS_CLEAR].z = 1;
        if (frontier_address != uvec2(0)) {
            frontier[0].x = 0;
        }
    }
    for (uint attempt = 0; attempt < 2; attempt++) {
        PHASE = PHASE_RESCUE + attempt;
        counted = 0;
        barrier();
        if (gl_LocalInvocationIndex == 0) {
            shared_word = cut_counts.is_too_long[attempt];
        }
        barrier();
        if (shared_word == 0) {
            bool has_finished = walk(place, visible_instances[place].mesh.root_node);
            if (!has_finished || (counted > 0 && atomicAdd(cut_counts.rescue_counts[attempt], counted) + counted > cut.capacity)) {
                cut_counts.is_too_long[attempt] = 1;
            }
        }
    }
}
#else
void rescue(uint place) {
    PHASE = cut_counts.is_too_long[0] == 0 ? PHASE_RESCUE : cut_counts.is_too_long[1] == 0 ? PHASE_RESCUE + 1 : PHASE_ROOTS;
    cut_counts.phase = PHASE;
    VisibleInstance instance = visible_instances[place];
    found = instance.mesh.root_node;
    if (PHASE == PHASE_ROOTS) {
        uint page = outer_of(instance.mesh.root_group);
        note_visit(instance, page);
        reach_group(place, slot_of(instance, page), index_of(instance.mesh.root_group));
    }
    walk(place, found);
    publish_tally();
}
#endif

void main() {
    if (cut_counts.failed != 0 && WORKGROUP_INDEX < cull_counts.instance_count) {
        rescue(WORKGROUP_INDEX);
    }
}
