// Draws a line just inside the visible edge of the outlined objects.

#include "writes/picture"
#include "reads/visibility"
#include "reads/nearer?"
#include "reads/outlined"
#include "reads/view"
#include "reads/visible_clusters"
#include "reads/visible_instances"
#include "common/space.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const int WIDTH = 2;

bool names_outlined(uvec2 found) {
    if (!is_surface(found)) {
        return false;
    }
    uint object = visible_instances[instance_of(visible_clusters[found.x >> TRIANGLE_BITS])].object;
    return has(outlined[object / 32], 1u << object % 32);
}

bool is_outlined(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(view.size) - 1);
    uint at = pixel.y * view.size.x + pixel.x;
    return names_outlined(visibility[at]) || (nearer_address != uvec2(0) && names_outlined(nearer[at]));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(view.size))) || !is_outlined(pixel)) {
        return;
    }
    for (int side = 0; side < 4; side++) {
        if (!is_outlined(pixel + (side < 2 ? ivec2(WIDTH, 0) : ivec2(0, WIDTH)) * (side % 2 * 2 - 1))) {
            imageStore(picture, pixel, vec4(1, 0.62, 0.16, 1));
            return;
        }
    }
}
