// Lists, for the host, the pages that the frame asked anything of, and clears their demand for the next frame.

#include "writes/state"
#include "writes/demand"
#include "writes/wanted"

layout(local_size_x = WORKGROUP) in;

#define PAGE_COUNT push.parameters.x

void main() {
    uint page = INVOCATION_INDEX;
    if (page < PAGE_COUNT && demand[page] != Demand(0, 0)) {
        wanted[atomicAdd(state.wanted_count, 1)] = Wanted(page, demand[page]);
        demand[page] = Demand(0, 0);
    }
}
