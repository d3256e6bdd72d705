// The test that decides every cut. The CPU reference makes the same operations in the same order.

#include "reads/cut"
#include "common/space.glsl"
#include "common/words.glsl"

// An error, and the sphere that it is projected from, in view space.
struct Lod {
    float error;
    float radius;
    vec3 offset;
};

Lod lod_of(VisibleInstance instance, vec4 sphere, float error) {
    precise Lod lod = Lod(min(error, 1e30) * instance.scale, sphere.w * instance.scale, view_from_local(instance, sphere.xyz) - cut.lod_eye);
    return lod;
}

Lod lod_at(VisibleInstance instance, Words record, uint sphere_offset, uint error_offset, uint distance_offset) {
    float error = f32_at(record, has(cut.flags, VIEW_BY_DISTANCE) ? distance_offset : error_offset);
    return lod_of(instance, sphere_at(record, sphere_offset), error);
}

Lod self_lod(VisibleInstance instance, Words cluster) {
    return lod_at(instance, cluster, CLUSTER_SELF_SPHERE, CLUSTER_SELF_ERROR, CLUSTER_SELF_DISTANCE);
}

// Read once: with these loads inside the walk's loop, SwiftShader never finishes compiling it. The frontier's walk has no
// scalar registers left to hold them.
#ifdef FRONTIER
#define lod_ahead cut.lod_ahead
#define lod_terms cut.lod_terms
#define lod_squares cut.lod_squares.yz
#else
vec3 lod_ahead = cut.lod_ahead;
vec4 lod_terms = cut.lod_terms;
vec2 lod_squares = cut.lod_squares.yz;
#endif

// Whether a share of the range to a point is over `limit`. Both come squared.
bool is_beyond(float square_range, float square_share, float limit) {
    precise float own = square_share * square_range, square = limit * limit;
    return limit <= 0 || own >= square;
}

// Whether an error projects over the threshold, with no division or square root. `lod_scale` is focal length over threshold.
// Off its axis a perspective magnifies, as if things were nearer: `Foreshortening` gives the three bounds on that range.
bool is_too_coarse(Lod lod, float lod_scale) {
    precise float range = min(lod.error * lod_scale, 1e18);
    precise float outer = range + lod.radius * lod_terms.w, depth = exact_dot(lod.offset, lod_ahead);
    precise vec2 limits = vec2(2 * depth, lod_terms.x * depth) - outer;
    float square = exact_dot(lod.offset, lod.offset);
    bool is_near = !is_beyond(square, lod_squares.y, outer) && is_beyond(square, 1, limits.x) && is_beyond(square, lod_squares.x, limits.y);
    return has(cut.flags, VIEW_LOD_ORTHOGRAPHIC) ? range > 1 : is_near;
}

// The same error in pixels, for ranking requests and for overlays. From inside its sphere it is large but finite.
float in_pixels(Lod lod) {
    float range = length(lod.offset), depth = dot(lod.offset, lod_ahead);
    range = max(lod_terms.z * range, max(2 * depth - range, lod_terms.x * depth - lod_terms.y * range));
    range = has(cut.flags, VIEW_LOD_ORTHOGRAPHIC) ? 1 : range - lod.radius * lod_terms.w;
    float size = min(lod.error, 1e20) * cut.lod_focal;
    return size / max(range, max(size * 1e-6, 1e-30));
}
