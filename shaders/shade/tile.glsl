// The pixel of an invocation in a launch over the listed tiles.

#include "reads/state"
#include "reads/tiles"
#include "reads/lens"

layout(local_size_x = TILE, local_size_y = TILE) in;

bool find_pixel(out uvec2 pixel) {
    uint count = state.launches[LAUNCH_TILES].count, tile = tiles[min(WORKGROUP_INDEX, count - 1)];
    pixel = uvec2(tile & 0xFFFFu, tile >> 16) + gl_LocalInvocationID.xy;
    return WORKGROUP_INDEX < count && all(lessThan(pixel, lens.size));
}
