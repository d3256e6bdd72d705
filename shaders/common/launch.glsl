// Sizes the indirect dispatches.

#include "writes/state"

// Counts one more item for a launch whose workgroups each take `per_workgroup`, and gives the item's index.
uint offer(uint launch, uint per_workgroup, uint capacity) {
    uint index = atomicAdd(state.launches[launch].count, 1);
    if (index < capacity && index % per_workgroup == 0) {
        uint workgroup = index / per_workgroup;
        atomicMax(state.launches[launch].x, min(workgroup + 1, LAUNCH_WIDTH));
        atomicMax(state.launches[launch].y, workgroup / LAUNCH_WIDTH + 1);
    }
    return index;
}

Launch launch_over(uint count, uint per_workgroup) {
    uint workgroups = (count + per_workgroup - 1) / per_workgroup;
    return Launch(min(workgroups, LAUNCH_WIDTH), max((workgroups + LAUNCH_WIDTH - 1) / LAUNCH_WIDTH, 1), 1, count);
}
