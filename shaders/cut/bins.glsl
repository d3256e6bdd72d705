// Sorts the clusters of a cut by class and by rasteriser.

#include "atomics/cut_counts"
#include "atomics/draw_args"
#include "atomics/bins"
#include "reads/cut"
#include "reads/view"
#include "reads/materials"
#include "common/indirect.glsl"
#include "cut/sets.glsl"
#include "common/space.glsl"
#include "common/parts.glsl"

float nearest_corner(VisibleInstance instance, Box box, vec4 plane) {
    return -farthest_corner(instance, box, -plane);
}

// It depends on nothing but the cluster and the camera, so no cull can change which rasteriser draws a pixel.
bool needs_pipeline(VisibleInstance instance, Words cluster, Box box) {
    mat4 rows = transpose(view.pixel_from_view);
    uint code = low_bits(u32_at(cluster, CLUSTER_ENCODING_FLAGS) >> LONGEST_EDGE_SHIFT, 5);
    vec3 size = box.upper - box.lower;
    precise float longest_edge = sqrt(exact_dot(size, size)) * exp2(float(code) * -0.25) * instance.scale;
    precise float allowed = view.compute_edge * nearest_corner(instance, box, rows[3]);
    return nearest_corner(instance, box, rows[3] - rows[2]) <= 0 || longest_edge >= allowed;
}

// Whether a cluster may have triangles that its instance does not draw. It reads the parts late, to spare registers.
bool may_leave_out(uvec2 entry, uint flags) {
    if (!has(flags, INSTANCE_WITHOUT_EDITED | INSTANCE_ONLY_MOVED)) {
        return false;
    }
    uint header = parts_header(entry.y);
    uvec2 parts = visible_instances[instance_of(entry)].parts;
    return header != NONE && (has(flags, INSTANCE_ONLY_MOVED) ? header != parts.x : may_have(parts, header));
}

// Puts entry `index` of the visible list in a bin of a set, and gives its TAG_HARDWARE.
uint bin(uint index, VisibleInstance instance, uvec2 entry, uint set) {
    Words cluster = cluster_record(entry.y);
    Box box = box_at(cluster, CLUSTER_AABB);
    uint flags = materials[instance.mesh.first_material + u16_at(cluster, CLUSTER_MATERIAL)].flags, kind = flags & MATERIAL_CLASS;
    // What is blended casts a shadow where it is mostly solid, as a mask would.
    kind = view.casts != 0 ? min(kind, CLASS_MASKED) : kind;
    kind = may_leave_out(entry, instance.flags) ? max(kind, CLASS_MASKED) : kind;
    uint i = 0;
    if (i < view.section_count) do {
        kind = nearest_corner(instance, box, view.sections[i]) < 0 ? max(kind, CLASS_MASKED) : kind;
    } while (++i < view.section_count);
    if (has(instance.flags, INSTANCE_CAPPED) && kind != CLASS_BLENDED) {
        kind = CLASS_MASKED;
        flags |= MATERIAL_TWO_SIDED;
    }
    bool is_hardware = needs_pipeline(instance, cluster, box);
    uint mine = kind * BINS_IN_CLASS + (!is_hardware ? BIN_COMPUTE : has(flags, view.casts != 0 ? MATERIAL_BACK_CASTS : MATERIAL_TWO_SIDED) ? BIN_TWO_SIDED : BIN_ONE_SIDED), nth;
    // Blended clusters wait for the end.
    set = kind == CLASS_BLENDED && set == DRAW_EARLY ? DRAW_FINAL : set;
    uint left = subgroupOr(1u << mine);
    do {
        if (mine == findLSB(left)) {
            APPEND(nth, cut_counts.bin_counts[set * BINS + mine], GROW(draw_args[(set == DRAW_RESCUE ? DRAW_FINAL : set) * BINS + mine], length, 1))
        }
        left &= left - 1;
    } while (left != 0);
    bins[place_in_bins(set, mine, nth)] = index;
    return is_hardware ? TAG_HARDWARE : 0;
}
