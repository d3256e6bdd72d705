// Shares out a picture's pixels, a workgroup for each tile.
//
// On a GPU an invocation has one pixel. With TILED, only the listed tiles are dispatched, and an invocation goes down a
// column of one: lavapipe pays for every invocation and every load, and so saves most of both.

#include "reads/view"

#ifdef TILED
#include "reads/tiles"
#include "reads/tile_args"

layout(local_size_x = TILE) in;

// Gives the invocation's top pixel, and how many it has.
uint find_pixels(out uvec2 pixel) {
    uint count = tile_args.count, tile = tiles[min(WORKGROUP_INDEX, count - 1)];
    pixel = uvec2((tile & 0xFFFFu) + gl_LocalInvocationID.x, tile >> 16);
    return WORKGROUP_INDEX < count && all(lessThan(pixel, view.size)) ? min(view.size.y - pixel.y, TILE) : 0;
}

#define FOR_EACH_PIXEL(visit) uvec2 pixel; uint rows = find_pixels(pixel); if (rows > 0) do { visit(pixel); pixel.y++; } while (--rows > 0)
#else
layout(local_size_x = TILE, local_size_y = TILE) in;

#define FOR_EACH_PIXEL(visit) if (all(lessThan(gl_GlobalInvocationID.xy, view.size))) visit(gl_GlobalInvocationID.xy)
#endif
