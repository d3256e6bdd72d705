// Shares out the pixels of the listed tiles. An invocation takes a column of one, or as much of it as the workgroup's
// height leaves: a software device pays for each load, and saves most of them by going down a column.

#include "reads/state"
#include "reads/tiles"
#include "reads/lens"

layout(local_size_x = TILE, local_size_y_id = 3) in;

const uint ROWS = TILE / gl_WorkGroupSize.y;

// Gives the invocation's top pixel, and how many it has.
uint find_pixels(out uvec2 pixel) {
    uint count = state.launches[LAUNCH_TILES].count, tile = tiles[min(WORKGROUP_INDEX, count - 1)];
    pixel = uvec2(tile & 0xFFFFu, tile >> 16) + gl_LocalInvocationID.xy * uvec2(1, ROWS);
    return WORKGROUP_INDEX < count && all(lessThan(pixel, lens.size)) ? min(lens.size.y - pixel.y, ROWS) : 0;
}
