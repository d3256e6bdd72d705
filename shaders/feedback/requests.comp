// Lists, for the host, the pages that the frame asked anything of, and clears their demand for the next frame.

#include "shared/several_views"
#include "parameter/item_count"
#include "atomics/walk_counts"
#include "writes/demand"
#include "writes/wanted"
#include "common/indirect.glsl"

layout(local_size_x = WORKGROUP) in;

void main() {
    uint page = INVOCATION_INDEX, index;
    if (page < ITEM_COUNT && demand[page] != Demand(0, 0)) {
        APPEND(index, walk_counts.wanted_count, )
        wanted[index] = Wanted(page, demand[page]);
        demand[page] = Demand(0, 0);
    }
}
