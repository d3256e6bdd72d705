// The second phase's test of the clusters that the first one selected and took to be hidden.

#include "reads/deferred_clusters"
#include "cut/emit.glsl"

layout(local_size_x = WORKGROUP) in;

void main() {
    if (INVOCATION_INDEX >= items_in(LAUNCH_RETEST)) {
        return;
    }
    uvec2 entry = deferred_clusters[INVOCATION_INDEX];
    Placed instance = placed[placed_of(entry)];
    Box box = box_at(cluster_record(entry.y), CLUSTER_AABB);
    emit(entry, instance, is_hidden(instance.linear, instance.position, box, STAGE) ? CULL_OCCLUSION : 0);
    publish_tally();
}
