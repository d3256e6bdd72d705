// Ends a selected cluster's tests: it is counted, and joins the visible list unless it was culled.

#include "writes/placed"
#include "writes/visible"
#include "writes/seen"
#include "cut/stage.glsl"
#include "cut/bins.glsl"

void count_drawn(uvec2 entry, Placed instance, Words cluster) {
    tally.clusters++;
    tally.triangles += u8_at(cluster, CLUSTER_TRIANGLE_COUNT);
    tally.clamped += uint(has(entry.x, TAG_CLAMPED));
    tally.late += uint(STAGE == STAGE_LATE);
    uint drawn = PLACED_DRAWN << (STAGE == STAGE_LATE ? STAGE_EARLY : STAGE);
    if (!has(instance.flags, drawn) && !has(atomicOr(placed[placed_of(entry)].flags, drawn), drawn)) {
        tally.instances++;
        if (has(view.flags, VIEW_TRACKS_SEEN)) {
            atomicOr(seen[instance.object / 32], 1u << instance.object % 32);
        }
    }
}

// `failed` is the CULL_ bit of the test that removed the cluster, or 0.
void emit(uvec2 entry, Placed instance, uint failed) {
    count_culled(failed);
    if (failed != 0 && !has(view.flags, VIEW_KEEPS_CULLED)) {
        return;
    }
    uint index = atomicAdd(state.visible_count, 1);
    if (fits(index)) {
        entry.x |= failed << TAG_CULLED_SHIFT | (STAGE == STAGE_LATE ? TAG_LATE : 0);
        if (failed == 0) {
            count_drawn(entry, instance, cluster_record(entry.y));
            entry.x |= bin(index, instance, cluster_record(entry.y));
        }
        visible[index] = entry;
    }
}
