// Sizes the indirect dispatches.

#include "writes/state"

// Counts more items for a launch whose workgroups each take `per_workgroup`, and gives the index of the first.
uint offer_many(uint launch, uint per_workgroup, uint capacity, uint count) {
    uint index = atomicAdd(state.launches[launch].count, count), workgroup = (index + count - 1) / per_workgroup;
    if (index < capacity && workgroup * per_workgroup >= index) {
        atomicMax(state.launches[launch].x, min(workgroup + 1, LAUNCH_WIDTH));
        atomicMax(state.launches[launch].y, workgroup / LAUNCH_WIDTH + 1);
    }
    return index;
}

uint offer(uint launch, uint per_workgroup, uint capacity) {
    return offer_many(launch, per_workgroup, capacity, 1);
}

Launch launch_over(uint count, uint per_workgroup) {
    uint workgroups = (count + per_workgroup - 1) / per_workgroup;
    return Launch(min(workgroups, LAUNCH_WIDTH), max((workgroups + LAUNCH_WIDTH - 1) / LAUNCH_WIDTH, 1), 1, count);
}
