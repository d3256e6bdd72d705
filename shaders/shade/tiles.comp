// Lists the tiles that need shading, and paints the backdrop in the others. A workgroup takes a strip of eight tiles.

#include "common/launch.glsl"
#include "writes/tiles"
#include "writes/shaded"
#include "writes/picture"
#include "reads/layer"
#include "shade/light.glsl"

layout(local_size_x = WORKGROUP) in;

// Whether this is the opaque layer, which the backdrop lies behind.
layout(constant_id = 0) const bool IS_OPAQUE = true;

// Overlays that cover the whole picture need every tile.
#define TAKES_ALL (push.parameters.x != 0)

shared bool is_covered[WORKGROUP / TILE];

void main() {
    uint tile = gl_LocalInvocationIndex / TILE;
    uvec2 top = uvec2(gl_GlobalInvocationID.x, gl_WorkGroupID.y * TILE);
    uint rows = top.x < lens.size.x ? min(lens.size.y - top.y, TILE) : 0;
    is_covered[tile] = false;
    barrier();
    uint depths = uint(TAKES_ALL && rows > 0);
    for (uint row = 0; row < rows; row++) {
        depths |= layer[(top.y + row) * lens.size.x + top.x].y;
    }
    if (depths != 0) {
        is_covered[tile] = true;
    }
    barrier();
    if (is_covered[tile] && gl_LocalInvocationIndex % TILE == 0) {
        tiles[offer(LAUNCH_TILES, 1, NONE)] = top.y << 16 | top.x;
    }
    rows = IS_OPAQUE && !is_covered[tile] ? rows : 0;
    for (uint row = 0; row < rows; row++) {
        uint at = (top.y + row) * lens.size.x + top.x, colour = encoded(backdrop(top + uvec2(0, row)));
        shaded[at] = colour;
        picture[at] = colour;
    }
}
