// Lists the tiles of a layer that have something in them. WITH_NEARER adds those of the nearest blended layer,
// which holds the tiles of all the others.

#include "constant/with_nearer"
#include "parameter/takes_all"
#include "atomics/tile_args"
#include "atomics/tiles"
#include "reads/visibility"
#include "reads/nearer?"
#include "reads/view"
#include "common/indirect.glsl"

layout(local_size_x = WORKGROUP) in;

void main() {
    uint across = (view.size.x + TILE - 1) / TILE;
    uvec2 corner = uvec2(INVOCATION_INDEX % across, INVOCATION_INDEX / across) * TILE;
    if (corner.y >= view.size.y) {
        return;
    }
    uint depths = TAKES_ALL;
    for (uint y = corner.y; y < min(corner.y + TILE, view.size.y) && depths == 0; y++) {
        [[unroll]] for (uint x = 0; x < TILE; x++) {
            uint at = y * view.size.x + min(corner.x + x, view.size.x - 1);
            depths |= visibility[at].y | (WITH_NEARER ? nearer[at].y : 0);
        }
    }
    if (depths != 0) {
        uint index;
        APPEND(index, tile_args.count, GROW(tile_args, length, 1))
        tiles[index] = corner.y << 16 | corner.x;
    }
}
