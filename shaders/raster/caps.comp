// Puts the caps into the visibility buffer, as samples of the solids that they close.

#include "writes/visibility"
#include "writes/windings"
#include "common/space.glsl"
#include "common/caps.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    uint at = pixel.y * view.size.x + pixel.x;
    if (any(greaterThanEqual(pixel, view.size)) || !is_inside(windings[at].x)) {
        return;
    }
    Ray ray = ray_through(pixel);
    vec4 projected = project(view.pixel_from_view, ray.origin + ray.direction * entry_of(ray).steps);
    uint depth = floatBitsToUint(clamp(projected.z / projected.w, 1e-37, 1));
    // All that was drawn lies beyond a cap, but for what the caller drew.
    if (visibility[at].x == NONE && visibility[at].y > depth) {
        windings[at].x = 0;
    } else {
        visibility[at] = uvec2(low_bits(windings[at].y, CAP_CLUSTER_BITS) << TRIANGLE_BITS, depth);
    }
}
