// Puts vertices on the grid of 1/256 pixel. Both rasterisers use these points, so no gap opens where they meet.

#include "common/surface.glsl"

const int SUBPIXEL_BITS = 8, PIXEL = 1 << SUBPIXEL_BITS;
// Beyond this many pixels from the picture's corner, an f32 no longer holds the grid.
const float SNAPPED_RANGE = 32768;

vec2 snapped(vec4 projected) {
    precise vec2 subpixels = floor(projected.xy / projected.w * PIXEL + 0.5);
    return subpixels;
}

vec4 projected_vertex(VisibleInstance instance, Payload payload, uint vertex) {
    return project(view.pixel_from_view, view_from_local(instance, position_of(payload, vertex)));
}

// Clipping moves an edge off the grid. In a viewport that passes the picture by `band` pixels, the pipeline clips no edge
// that is short enough to be shared with the compute rasteriser.
vec4 clip_position(VisibleInstance instance, Payload payload, uint vertex, float band) {
    vec4 projected = projected_vertex(instance, payload, vertex);
    bool is_snapped = projected.z < projected.w && all(lessThan(abs(projected.xy), vec2(SNAPPED_RANGE * projected.w)));
    precise vec2 on_grid = is_snapped ? snapped(projected) / PIXEL * projected.w : projected.xy;
    precise vec2 clip = (on_grid + band * projected.w) * 2 / (vec2(view.size) + 2 * band) - projected.w;
    return vec4(clip, projected.zw);
}

// A triangle's corners in the order that runs counter-clockwise from its front, so that the pipeline can cull its back.
uvec3 front_facing_corners(uint instance_flags, Payload payload, uint triangle) {
    uvec3 corners = corners_of(payload, triangle);
    return has(instance_flags, INSTANCE_MIRRORED) ? corners.xzy : corners;
}

// A cluster's rank among faces in one plane, and its recess in the world. In a shadow view it also gives way by its error, so
// that it does not shade another level of itself. The bound is seldom reached, and half of it leaks half as much light.
// What passes a texel counts in full: there the pool was short, and the picture may have a far finer level.
vec2 yielding_of(VisibleInstance instance, uint reference) {
    Words cluster = cluster_record(reference);
    vec2 yielding = vec2(u8_at(cluster, CLUSTER_RANK), f32_at(cluster, CLUSTER_RECESS));
    float error = min(f32_at(cluster, CLUSTER_SELF_DISTANCE) * instance.scale, 1e20);
    return vec2(yielding.x, yielding.y * instance.scale) + (view.is_shadow != 0 ? vec2(1, max(error / 2, error - 0.5 / view.focal)) : vec2(0));
}
