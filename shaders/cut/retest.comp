// The second phase's test of the clusters that the first one selected and took to be hidden.

#include "reads/cut_counts"
#include "reads/deferred_clusters"
#include "cut/emit.glsl"

layout(local_size_x = WORKGROUP) in;

void main() {
    if (INVOCATION_INDEX >= min(cut_counts.deferred_cluster_count, cut.capacity)) {
        return;
    }
    uvec2 entry = deferred_clusters[INVOCATION_INDEX];
    VisibleInstance instance = visible_instances[instance_of(entry)];
    Box box = box_at(cluster_record(entry.y), CLUSTER_AABB);
    emit(entry, instance, is_hidden(instance.linear, instance.position, box, PHASE) ? CULL_OCCLUSION : 0, DRAW_FINAL);
    publish_tally();
}
