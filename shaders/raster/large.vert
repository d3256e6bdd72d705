// The graphics pipeline's vertices: an instance of the draw for each cluster, and three vertices for each triangle.

#include "raster/snap.glsl"

layout(location = 0) flat out uint id;
layout(location = 1) flat out uint sides;
invariant gl_Position;

// Beyond this many pixels from the picture's corner, an f32 no longer holds the grid.
const float SNAPPED_RANGE = 32768;

void main() {
    uint index = bins[view.capacity - 1 - (state.bin_starts[2 * CLASS + 1] + gl_InstanceIndex)];
    uint triangle = gl_VertexIndex / 3;
    uvec2 entry = visible[index];
    Payload payload = payload_of(entry.y);
    id = index << TRIANGLE_BITS | triangle;
    sides = 0;
    gl_Position = vec4(2, 2, 2, 1);
    if (triangle < payload.triangle_count) {
        Placed instance = placed[placed_of(entry)];
        vec3 position = position_of(payload, corners_of(payload, triangle)[gl_VertexIndex % 3]);
        vec4 projected = project(lens.pixel_from_view, view_from_local(instance, position));
        if (projected.z < projected.w && all(lessThan(abs(projected.xy), vec2(SNAPPED_RANGE * projected.w)))) {
            projected.xy = snapped(projected) / PIXEL * projected.w;
        }
        sides = sides_of(instance, entry.y);
        gl_Position = vec4(projected.xy * 2 / vec2(lens.size) - projected.w, projected.zw);
    }
}
