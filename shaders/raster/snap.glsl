// Puts vertices on the grid of 1/256 pixel. Both rasterisers use these points, so no gap opens where they meet.

#include "reads/state"
#include "reads/view"
#include "reads/bins"
#include "reads/materials"
#include "common/surface.glsl"

layout(constant_id = 0) const uint CLASS = CLASS_OPAQUE;

const int SUBPIXEL_BITS = 8, PIXEL = 1 << SUBPIXEL_BITS;

vec2 snapped(vec4 projected) {
    precise vec2 subpixels = floor(projected.xy / projected.w * PIXEL + 0.5);
    return subpixels;
}

// Bit 0: triangles that run counter-clockwise in the picture are drawn. Bit 1: those that run clockwise are.
uint sides_of(Placed instance, uint reference) {
    uint flags = materials[instance.mesh.first_material + u16_at(cluster_record(reference), CLUSTER_MATERIAL)].flags;
    return has(flags, MATERIAL_TWO_SIDED) ? 3 : has(instance.flags, PLACED_MIRRORED) ? 2 : 1;
}
