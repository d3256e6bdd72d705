// Lists the tiles of a layer that have something in them.

#include "common/launch.glsl"
#include "writes/tiles"
#include "reads/layer"
#include "reads/nearer"
#include "reads/lens"

layout(local_size_x = WORKGROUP) in;

// Whether the tiles of the nearest blended layer, which holds those of all the others, are wanted too.
layout(constant_id = 0) const bool WITH_NEARER = false;

// Passes that cover the whole picture need every tile.
#define TAKES_ALL (push.parameters.x != 0)

void main() {
    uint across = (lens.size.x + TILE - 1) / TILE;
    uvec2 corner = uvec2(INVOCATION_INDEX % across, INVOCATION_INDEX / across) * TILE;
    if (corner.y >= lens.size.y) {
        return;
    }
    uint depths = uint(TAKES_ALL);
    for (uint y = corner.y; y < min(corner.y + TILE, lens.size.y) && depths == 0; y++) {
        [[unroll]] for (uint x = 0; x < TILE; x++) {
            uint at = y * lens.size.x + min(corner.x + x, lens.size.x - 1);
            depths |= layer[at].y | (WITH_NEARER ? nearer[at].y : 0);
        }
    }
    if (depths != 0) {
        tiles[offer(LAUNCH_TILES, 1, NONE)] = corner.y << 16 | corner.x;
    }
}
