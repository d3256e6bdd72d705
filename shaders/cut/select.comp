// Tests each cluster of the groups that the traversal reached. Every traversal ends here, so all select alike.

#include "parameter/draw_set"
#include "atomics/deferred_clusters?"
#include "reads/groups"
#include "reads/walk_counts"
#include "cut/cluster.glsl"
#include "cut/emit.glsl"

layout(local_size_x = WORKGROUP) in;

void test_cluster(uvec2 entry, VisibleInstance instance) {
    Words cluster = cluster_record(entry.y);
    uint failed = failed_test(instance, cluster);
    if (failed == 0 && has(instance.flags, CULL_OCCLUSION) && is_hidden(instance.linear, instance.position, box_at(cluster, CLUSTER_AABB), PHASE)) {
        failed = CULL_OCCLUSION;
    }
    if (failed == CULL_OCCLUSION && PHASE == PHASE_EARLY) {
        uint index;
        APPEND(index, cut_counts.deferred_cluster_count, GROW(cut_args[ARGS_RETEST], min(length, cut.capacity), WORKGROUP))
        if (fits(index)) {
            deferred_clusters[index] = entry;
        }
    } else {
        emit(entry, instance, failed, DRAW_SET);
    }
}

void main() {
    uint index = INVOCATION_INDEX / LANES;
    if (index >= min(walk_counts.group_counts[PHASE], cut.capacity)) {
        return;
    }
    uvec2 item = groups[index], clusters = clusters_of(item.y);
    uint cluster = gl_LocalInvocationIndex % LANES;
    if (cluster < clusters.y) do {
        VisibleInstance instance = visible_instances[item.x];
        uvec2 entry = uvec2(item.x, clusters.x + cluster);
        if (!is_foreign(entry, instance) && is_selected(entry, instance)) {
            test_cluster(entry, instance);
        }
        cluster += LANES;
    } while (cluster < clusters.y);
    publish_tally();
}
