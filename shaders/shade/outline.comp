// Draws a line just inside the visible edge of the outlined objects.

#include "writes/picture"
#include "reads/layer"
#include "reads/nearer"
#include "reads/outlined"
#include "common/surface.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

#define HAS_GLASS (push.parameters.x != 0)

const int WIDTH = 2;

bool names_outlined(uvec2 found) {
    if (found.y == 0 || found.x == NONE) {
        return false;
    }
    uint object = placed[placed_of(visible[found.x >> TRIANGLE_BITS])].object;
    return has(outlined[object / 32], 1u << object % 32);
}

bool is_outlined(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(lens.size) - 1);
    uint at = pixel.y * lens.size.x + pixel.x;
    return names_outlined(layer[at]) || (HAS_GLASS && names_outlined(nearer[at]));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(lens.size))) || !is_outlined(pixel)) {
        return;
    }
    for (int side = 0; side < 4; side++) {
        if (!is_outlined(pixel + (side < 2 ? ivec2(WIDTH, 0) : ivec2(0, WIDTH)) * (side % 2 * 2 - 1))) {
            picture[pixel.y * lens.size.x + pixel.x] = packUnorm4x8(vec4(1, 0.62, 0.16, 1));
            return;
        }
    }
}
