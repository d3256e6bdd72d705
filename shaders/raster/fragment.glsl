// What both rasterisers do with a covered pixel.

#include "constant/class"
#include "constant/counts_overdraw"
#include "constant/has_sections"
#include "constant/has_textures"
#include "atomics/visibility"
#include "atomics/overdraw?"
#include "atomics/windings?"
#include "reads/opaque?"
#include "atomics/fragments?"
#include "atomics/fragment_lists?"
#include "atomics/fragment_args?"
#include "parameter/fragment_room"
#include "reads/materials"
#include "reads/edited_parts?"
#include "common/indirect.glsl"
#include "raster/snap.glsl"
#include "common/texture.glsl"
#include "common/caps.glsl"

// The alpha from which a blended surface casts a shadow: leaves do, and most glass does not.
const float CASTING_ALPHA = 0.7;

// Whether a fragment's fate depends on where in its triangle it is.
bool needs_triangle() {
    return CLASS != CLASS_OPAQUE;
}

// Whether the faces of solids are counted, hidden or not.
bool winds() {
    return HAS_SECTIONS && CLASS == CLASS_MASKED && view.has_caps != 0;
}

// A plain read, which spares a hidden pixel its tests and its atomic. Depths only grow, so a stale one does no harm.
bool is_behind(uint at, uint depth) {
    return !COUNTS_OVERDRAW && CLASS != CLASS_BLENDED && !winds() && depth < DEPTH_OF(visibility[at]);
}

// The depth at which a face is drawn that gives way to others in its plane. `yielding` is its rank and its recess in
// the world, and `slope` what its depth gains over a pixel along x and one along y. Snapping to the subpixel grid
// moves a face across the picture, and rounding moves it along its normal.
float receded(float depth, float slope, vec2 yielding) {
    float per_unit = view.orthographic != 0 ? length(transpose(view.pixel_from_view)[2].xyz) : depth / view.pixel_from_view[3].z;
    per_unit = view.orthographic != 0 ? per_unit + view.focal * slope : per_unit * (depth + view.focal * slope);
    return depth - min(yielding.x * (slope / 64 + depth / 262144) + yielding.y * per_unit, view.is_shadow != 0 ? 1 : depth / 64);
}

// Puts a blended surface in its pixel's list, unless a solid one is known to hide it.
void list_fragment(uint at, uint id, uint depth, float alpha) {
    if (alpha < 1.0 / 512 || depth < fragment_lists[at].y) {
        return;
    }
    if (alpha > 511.0 / 512) {
        atomicMax(fragment_lists[at].y, depth);
    }
    uint index = atomicAdd(fragment_args.count, 1);
    if (index < FRAGMENT_ROOM) {
        fragments[index] = Fragment(uvec2(id, at), depth, atomicExchange(fragment_lists[at].x, index + 1));
        if (index % WORKGROUP == 0) {
            GROW(fragment_args, index + 1, WORKGROUP)
        }
    }
}

// A part's place in `edited_parts`, or 0.
uint edit_of(uint object, uint part) {
    uint below = 0;
    for (uint count = edited_parts[0].x, step = 1u << findMSB(count); step > 0; step /= 2) {
        uvec2 entry = edited_parts[min(below + step, count)].xy;
        below += below + step <= count && (entry.x != object ? entry.x < object : entry.y <= part) ? step : 0;
    }
    return edited_parts[below].xy == uvec2(object, part) ? below : 0;
}

// Whether a triangle is of a part that its instance does not draw.
bool is_left_out(uint id) {
    uvec2 entry = visible_clusters[id >> TRIANGLE_BITS];
    uint place = instance_of(entry), flags = visible_instances[place].flags;
    uint part = has(flags, INSTANCE_WITHOUT_EDITED | INSTANCE_ONLY_MOVED) ? part_of(entry.y, low_bits(id, TRIANGLE_BITS)) : NONE;
    if (part == NONE) {
        return false;
    }
    uint edit = edit_of(visible_instances[place].object, part);
    return has(flags, INSTANCE_ONLY_MOVED) ? edit == 0 || edited_parts[edit].z != visible_instances[place].parts.x : edit != 0;
}

// Counts a face of a solid at a point, as `caps.glsl` describes. Of the faces that enclose the entry, the nearest is named.
void wind(uint id, uvec2 pixel, vec3 point, float slack, bool is_front) {
    Ray ray = ray_through(pixel);
    Entry entry = entry_of(ray);
    vec3 entered = ray.origin + ray.direction * entry.steps;
    // The box is read here, so that it takes no registers while the triangle is scanned.
    uint place = instance_of(visible_clusters[id >> TRIANGLE_BITS]);
    if (entry.steps == 0 || any(lessThan(entered, visible_instances[place].lower)) || any(greaterThan(entered, visible_instances[place].upper))) {
        return;
    }
    bool is_beyond = dot(entry.plane, vec4(point, 1)) >= -slack;
    uint at = pixel.y * view.size.x + pixel.x;
    atomicAdd(windings[at].x, uint((is_front != is_beyond ? 1 : -1) * (is_beyond ? 1 : 1 << 16)));
    if (is_front != is_beyond) {
        uint nearness = uint(clamp(48 - 4 * log2(distance(point, entered) / entry.steps + 1e-9), 0, 127));
        atomicMax(windings[at].y, nearness << CAP_CLUSTER_BITS | id >> TRIANGLE_BITS);
    }
}

// Which side of a triangle a rasteriser met, as it rounds. A second draw of the same triangle counts for nothing.
const uint FRONT = 1, BACK = 2, DRAWN_AGAIN = 4;

// Whether a masked or blended triangle is there at a pixel. A blended one that is, is listed too.
bool exists(Triangle triangle, uint id, uvec2 pixel, uint depth, uint side) {
    uint at = pixel.y * view.size.x + pixel.x;
    if (CLASS == CLASS_BLENDED && depth < opaque[at].y) {
        return false;
    }
    Weights weights = weights_at(triangle, ray_through(pixel));
    bool is_kept = true;
    if (HAS_SECTIONS) {
        vec3 point = point_at(triangle, weights);
        float slack = triangle.instance.mesh.rounding * triangle.instance.scale + dot(abs(point), vec3(1e-6));
        is_kept = passes_sections(point, slack);
        if (winds() && has(triangle.instance.flags, INSTANCE_CAPPED)) {
            if (!has(side, DRAWN_AGAIN)) {
                wind(id, pixel, point, slack, has(side, FRONT));
            }
            is_kept = is_kept && (has(side, FRONT) || has(materials[triangle.material].flags, MATERIAL_TWO_SIDED));
        }
    }
    float alpha = materials[triangle.material].base_colour.a * colour_at(triangle, weights).a * unpackUnorm4x8(triangle.instance.colour).a;
    bool is_blended = view.casts != 0 && (materials[triangle.material].flags & MATERIAL_CLASS) == CLASS_BLENDED;
    float cutoff = is_blended ? CASTING_ALPHA : materials[triangle.material].cutoff;
    // Glass counts as overdraw however clear it is.
    if (HAS_TEXTURES && (CLASS == CLASS_BLENDED ? !COUNTS_OVERDRAW : cutoff > 0) && materials[triangle.material].maps[0].word != NONE) {
        Map map = map_at(0, triangle, weights);
        alpha *= CLASS == CLASS_BLENDED ? filtered(map, true, 4).a : mask_alpha(map);
    }
    if (CLASS == CLASS_BLENDED && is_kept && FRAGMENT_ROOM > 0) {
        list_fragment(at, id, depth, alpha);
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

bool is_tie(uint depth, uint met) {
    return met == depth && view.is_shadow == 0;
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
