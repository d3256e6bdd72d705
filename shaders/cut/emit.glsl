// Ends a selected cluster's tests: it is counted, and joins the visible list unless it was culled.

#include "writes/visible_instances"
#include "atomics/visible_clusters"
#include "atomics/seen?"
#include "cut/phase.glsl"
#include "cut/bins.glsl"

void count_drawn(uvec2 entry, VisibleInstance instance, Words cluster) {
    tally.clusters++;
    tally.triangles += u8_at(cluster, CLUSTER_TRIANGLE_COUNT);
    tally.clamped += uint(has(entry.x, TAG_CLAMPED));
    tally.late += uint(PHASE == PHASE_LATE);
    uint drawn = INSTANCE_DRAWN << CUT;
    if (!has(instance.flags, drawn) && !has(atomicOr(visible_instances[instance_of(entry)].flags, drawn), drawn)) {
        tally.drawn_instances++;
        if (has(cut.flags, VIEW_TRACKS_SEEN)) {
            atomicOr(seen[instance.object / 32], 1u << instance.object % 32);
        }
    }
}

// Whether an instance draws only moved parts, and a cluster has none of them, by its parts or by its box.
bool is_foreign(uvec2 entry, VisibleInstance instance) {
    if (!has(instance.flags, INSTANCE_ONLY_MOVED)) {
        return false;
    }
    Box box = box_at(cluster_record(entry.y), CLUSTER_AABB);
    vec3 centre = view_from_local(instance, (box.lower + box.upper) / 2), own = (box.upper - box.lower) / 2;
    vec3 reach = abs(instance.linear[0]) * own.x + abs(instance.linear[1]) * own.y + abs(instance.linear[2]) * own.z;
    reach += dot(abs(instance.position) + abs(centre) + reach, vec3(1e-6));
    uint place = instance_of(entry);
    if (any(greaterThan(max(visible_instances[place].lower - centre, centre - visible_instances[place].upper), reach))) {
        return true;
    }
    uint header = parts_header(entry.y);
    return header != NONE && !may_have(visible_instances[place].parts, header);
}

// `failed` is the CULL_ bit of the test that removed the cluster, or 0.
void emit(uvec2 entry, VisibleInstance instance, uint failed, uint set) {
    count_culled(failed);
    if (failed != 0 && !has(cut.flags, VIEW_KEEPS_CULLED)) {
        return;
    }
    uint index;
    APPEND(index, cut_counts.cluster_counts[CUT], )
    if (fits(index)) {
        entry.x |= failed << TAG_CULLED_SHIFT | (PHASE == PHASE_LATE ? TAG_LATE : 0);
        if (failed == 0) {
            count_drawn(entry, instance, cluster_record(entry.y));
            entry.x |= bin(index, instance, entry, set);
        }
        visible_clusters[index] = entry;
    }
}
