// What both rasterisers do with a covered pixel.

#include "constant/class"
#include "constant/counts_overdraw"
#include "constant/has_sections"
#include "constant/has_textures"
#include "atomics/visibility"
#include "atomics/overdraw?"
#include "reads/opaque?"
#include "reads/nearer?"
#include "reads/materials"
#include "raster/snap.glsl"
#include "common/texture.glsl"

// Whether a fragment's fate depends on where in its triangle it is.
bool needs_triangle() {
    return CLASS == CLASS_MASKED || HAS_SECTIONS;
}

// A plain read, which spares a hidden pixel its tests and its atomic. Depths only grow, so a stale one does no harm.
bool is_behind(uint at, uint depth) {
    return !COUNTS_OVERDRAW && depth < DEPTH_OF(visibility[at]);
}

// Whether a masked or blended triangle is there at a pixel. Blended layers are peeled off from the front.
bool exists(Triangle triangle, uvec2 pixel, uint depth) {
    uint at = pixel.y * view.size.x + pixel.x;
    if (CLASS == CLASS_BLENDED && (depth < opaque[at].y || (nearer_address != uvec2(0) && depth >= nearer[at].y))) {
        return false;
    }
    if (!needs_triangle()) {
        return true;
    }
    Weights weights = weights_at(triangle, ray_through(pixel));
    bool is_kept = true;
    if (HAS_SECTIONS) {
        is_kept = passes_sections(point_at(triangle, weights));
    }
    if (CLASS == CLASS_BLENDED) {
        return is_kept;
    }
    float alpha = materials[triangle.material].base_colour.a * colour_at(triangle, weights).a;
    float cutoff = materials[triangle.material].cutoff;
    TextureUse map = materials[triangle.material].maps[0];
    if (HAS_TEXTURES && cutoff > 0 && is_ready(map)) {
        alpha *= filtered(map, footprint(map, triangle, weights), false, 4).a;
    }
    return is_kept && alpha >= cutoff;
}

void count_overdraw(uint at) {
    if (COUNTS_OVERDRAW) {
        atomicAdd(overdraw[at], 1);
    }
}

// Instance, page, cluster and triangle: unlike a place in the visible list, it is the same on every run.
uvec3 identity(uint id) {
    uvec2 entry = visible_clusters[id >> TRIANGLE_BITS];
    uint page = u32_at(page_in(outer_of(entry.y)), HEADER_ID);
    return uvec3(visible_instances[instance_of(entry)].instance, page, index_of(entry.y) << TRIANGLE_BITS | low_bits(id, TRIANGLE_BITS));
}

bool wins_tie(uint challenger, uint holder) {
    uvec3 a = identity(challenger), b = identity(holder);
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

#ifdef ATOMICS_64
// Writes a sample unless a nearer one is there, and gives the one that was.
uvec2 write_sample(uint at, uvec2 mine) {
    return unpackUint2x32(atomicMax(visibility[at], packUint2x32(mine)));
}

// Follows a write that met its own depth. Of the two samples, the write kept the one later in the visible list, and
// this invocation alone still knows the other. So it answers for that one: the winner by identity is never lost.
// The caller's depth has the id NONE, and keeps its pixel.
void settle_tie(uint at, uint depth, uint mine, uint met) {
    uint loser = min(mine, met);
    uvec2 holder = uvec2(max(mine, met), depth);
    while (holder.y == depth && holder.x != NONE && wins_tie(loser, holder.x)) {
        uvec2 found = unpackUint2x32(atomicCompSwap(visibility[at], packUint2x32(holder), packUint2x32(uvec2(loser, depth))));
        if (found == holder) {
            break;
        }
        holder = found;
    }
}
#endif
