// Sorts the clusters of a cut by class and by rasteriser.

#include "writes/state"
#include "writes/opaque_bins"
#include "writes/masked_bins"
#include "writes/blended_bins"
#include "reads/view"
#include "reads/lens"
#include "reads/materials"
#include "common/space.glsl"
#include "common/page.glsl"

uint material_flags(Placed instance, Words cluster) {
    return materials[instance.mesh.first_material + u16_at(cluster, CLUSTER_MATERIAL)].flags;
}

float nearest_corner(Placed instance, Box box, vec4 plane) {
    return -farthest_corner(instance, box, -plane);
}

// It depends on nothing but the cluster and the lens, so no cull can change which rasteriser draws a pixel.
bool needs_pipeline(Placed instance, Words cluster, Box box) {
    mat4 rows = transpose(lens.pixel_from_view);
    uint code = low_bits(u32_at(cluster, CLUSTER_ENCODING_FLAGS) >> LONGEST_EDGE_SHIFT, 5);
    vec3 size = box.upper - box.lower;
    precise float longest_edge = sqrt(exact_dot(size, size)) * exp2(float(code) * -0.25) * instance.scale;
    precise float allowed = lens.compute_edge * nearest_corner(instance, box, rows[3]);
    return nearest_corner(instance, box, rows[3] - rows[2]) <= 0 || longest_edge >= allowed;
}

// Bins entry `index` of the visible list, and gives its TAG_HARDWARE.
uint bin(uint index, Placed instance, Words cluster) {
    Box box = box_at(cluster, CLUSTER_AABB);
    uint kind = material_flags(instance, cluster) & MATERIAL_CLASS;
    for (uint i = 0; i < lens.section_count; i++) {
        kind = nearest_corner(instance, box, lens.sections[i]) < 0 ? max(kind, CLASS_MASKED) : kind;
    }
    bool is_hardware = needs_pipeline(instance, cluster, box);
    uint at = atomicAdd(state.bin_counts[2 * kind + uint(is_hardware)], 1);
    at = is_hardware ? view.capacity - 1 - at : at;
    if (kind == CLASS_OPAQUE) {
        opaque_bins[at] = index;
    } else if (kind == CLASS_MASKED) {
        masked_bins[at] = index;
    } else {
        blended_bins[at] = index;
    }
    return is_hardware ? TAG_HARDWARE : 0;
}
