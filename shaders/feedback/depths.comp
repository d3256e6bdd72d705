// Finds the least and the greatest depth of the picture's surfaces, to which the host fits the next shadow views.

#include "atomics/depth_range"
#include "reads/visibility"
#include "reads/nearer?"
#include "reads/view"

layout(local_size_x = WORKGROUP) in;

// It looks at four pixels of each tile. What it misses gets its shadow from a coarser view.
void main() {
    uint across = (view.size.x + TILE - 1) / TILE;
    uvec2 corner = uvec2(INVOCATION_INDEX % across, INVOCATION_INDEX / across) * TILE, range = uvec2(0);
    for (uint nth = 0; nth < 4; nth++) {
        uvec2 pixel = min(corner + uvec2(nth * 2 + 1, nth * 6 % TILE + 1), view.size - 1);
        uint at = pixel.y * view.size.x + pixel.x, glass = nearer_address != uvec2(0) ? nearer[at].y : 0;
        uint solid = is_surface(visibility[at]) ? visibility[at].y : 0, farther = solid != 0 ? solid : glass;
        range = max(range, uvec2(farther != 0 ? ~farther : 0, max(solid, glass)));
    }
    range = subgroupMax(range);
    if (subgroupElect() && range.y != 0) {
        atomicMax(depth_range[0], range.x);
        atomicMax(depth_range[1], range.y);
    }
}
