// Finds what a ray meets of an instance's impostor, and writes that as a sample of the mesh's own triangle, so that
// shading, overlays and picking need know nothing of impostors.

#include "constant/counts_overdraw"
#include "writes/cull_counts"
#include "reads/cut_counts"
#include "writes/visibility"
#include "writes/visible_instances"
#include "writes/visible_clusters"
#include "atomics/overdraw?"
#include "atomics/seen?"
#include "reads/members"
#include "reads/instances"
#include "reads/meshes"
#include "reads/objects"
#include "reads/page_table"
#include "reads/impostors"
#include "reads/sprites"
#include "common/indirect.glsl"
#include "common/ray.glsl"
#include "cut/sets.glsl"
#include "far/cover.glsl"

layout(local_size_x = WORKGROUP) in;

const uint LAST_VIEW = SPRITE_VIEWS - 1;

// An instance, ready for rays.
struct Target {
    vec3 centre;
    mat3 box_from_view;
    uint first_texel;
    // It follows from the instance's place and not from its index, so it is the same in every run.
    uint seed;
};

// It reads a part of the instance at a time, to need few registers.
Target target_of(uint index) {
    Split position = instances[index].position;
    uvec3 place = floatBitsToUint(position.high) + floatBitsToUint(position.middle) * 7;
    uint seed = scramble(place.x + scramble(place.y + scramble(place.z + instances[index].object)));
    vec3 centre = difference(position, cut.eye);
    uint mesh = instances[index].mesh;
    mat3 linear = instances[index].linear;
    centre += linear * impostors[mesh].centre;
    float scale = instances[index].scale;
    mat3 undo = inverse(linear * (1 / scale));
    vec3 shrink = impostors[mesh].shrink / scale;
    return Target(centre, mat3(undo[0] * shrink, undo[1] * shrink, undo[2] * shrink), impostors[mesh].first_texel, seed);
}

// The steps at which a ray enters and leaves the box from `lower` to `upper`.
vec2 crossing(vec3 start, vec3 along, float lower, float upper) {
    vec3 steps = 1 / mix(along, vec3(1e-20), equal(along, vec3(0))), one = (lower - start) * steps, other = (upper - start) * steps;
    vec3 nearer = min(one, other), farther = max(one, other);
    return vec2(max(nearer.x, max(nearer.y, nearer.z)), min(farther.x, min(farther.y, farther.z)));
}

uint depth_of(Ray ray, float steps) {
    vec4 projected = project(view.pixel_from_view, ray.origin + ray.direction * steps);
    return floatBitsToUint(max(projected.z / projected.w, 1e-37));
}

// Gives the texel that a ray meets, or 0, and its depth as the visibility buffer holds it. What it meets lies inside the
// mesh's box, so no test of bounds can change the picture.
uvec2 meet(Target target, Ray ray) {
    float steps = -dot(view.basis[2], target.centre);
    vec3 point = target.box_from_view * (ray.origin + ray.direction * steps - target.centre), along = target.box_from_view * ray.direction;
    vec3 lengths = abs(along);
    uint axis = lengths.x >= max(lengths.y, lengths.z) ? 0 : lengths.y >= lengths.z ? 1 : 2;
    point = axis == 0 ? point : axis == 1 ? point.yzx : point.zxy;
    along = axis == 0 ? along : axis == 1 ? along.yzx : along.zxy;

    // A picture looks along one axis, sheared by these slopes. Each instance rounds them its own way, so that a crowd
    // covers what it should from between two pictures as well.
    vec2 slopes = along.yz / along.x;
    uvec2 picture = min(uvec2((slopes + 1) * (LAST_VIEW / 2) + unpackUnorm4x8(target.seed).xy * 0.998 + 0.001), LAST_VIEW);
    vec2 at = clamp(((point.yz - slopes * point.x) / (1 + abs(slopes)) + 1) * (SPRITE_SIDE / 2), 0, SPRITE_SIDE - 1);
    vec2 inside = crossing(point, along, -1, 1);
    if (!(inside.x <= inside.y)) {
        return uvec2(0);
    }
    uint sprite = ((2 * axis + uint(along.x < 0)) * SPRITE_VIEWS + picture.y) * SPRITE_VIEWS + picture.x;
    uint texel = sprites[target.first_texel + (sprite * SPRITE_SIDE + uint(at.y)) * SPRITE_SIDE + uint(at.x)];
    steps += clamp((float(texel >> 16) / 32768 - 1 - point.x) / along.x, inside.x, inside.y);
    // In a shadow view it gives way by a texel, which is about its error. The last bits settle ties between instances,
    // whatever the order in which they are drawn.
    uint depth = depth_of(ray, steps + (view.is_shadow != 0 ? 1 / view.focal : 0)) & ~63u | target.seed >> 26;
    return texel != 0 && passes_sections(ray.origin + ray.direction * steps, 0) ? uvec2(texel, depth) : uvec2(0);
}

uint depth_at(ivec2 pixel) {
    return DEPTH_OF(visibility[pixel.y * view.size.x + pixel.x]);
}

uint cluster_of(uint texel) {
    return low_bits(texel >> TRIANGLE_BITS, IN_PAGE_BITS);
}

// Lists an instance and some of its impostor's clusters as visible. Gives the first entry, or NONE with no room.
uint enter(uint index, uint first, uint count) {
    uint mesh = instances[index].mesh, object = instances[index].object, place;
    uint slot = page_table[meshes[mesh].first_page + (meshes[mesh].root_group >> IN_PAGE_BITS)] & NO_SLOT;
    uint entry = CUT_LENGTH + atomicAdd(cull_counts.impostor_entries, count);
    if (slot == NO_SLOT || entry + count > cut.visible_room) {
        return NONE;
    }
    APPEND(place, cull_counts.instance_count, )
    // Only what shading and picking read, a part at a time, since the caller has much in registers.
    visible_instances[place].position = difference(instances[index].position, cut.eye);
    visible_instances[place].linear = instances[index].linear;
    visible_instances[place].scale = instances[index].scale;
    visible_instances[place].flags = instance_flags(instances[index]);
    visible_instances[place].mesh = meshes[mesh];
    visible_instances[place].mesh.first_material = first_material_of(objects[object], meshes[mesh]);
    visible_instances[place].instance = index;
    visible_instances[place].object = object;
    visible_instances[place].colour = instances[index].colour;
    for (uint nth = 0; nth < count; nth++) {
        visible_clusters[entry + nth] = uvec2(place | TAG_IMPOSTOR, slot << IN_PAGE_BITS | (impostors[mesh].first_cluster + first + nth));
    }
    if (has(cut.flags, VIEW_TRACKS_SEEN)) {
        atomicOr(seen[object / 32], 1u << object % 32);
    }
    return entry;
}

void write_sample(ivec2 pixel, uint entry, uvec2 met) {
    uint at = pixel.y * view.size.x + pixel.x;
    atomicMax(visibility[at], packUint2x32(uvec2(entry << TRIANGLE_BITS | low_bits(met.x, TRIANGLE_BITS), met.y)));
}

void count_overdraw(ivec2 pixel) {
    if (COUNTS_OVERDRAW) {
        atomicAdd(overdraw[pixel.y * view.size.x + pixel.x], 1);
    }
}
