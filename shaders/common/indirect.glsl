// Appends to lists and counts, with one atomic for each subgroup, and sizes the indirect dispatches over those lists.

// Gives each active lane an index of its own from a counter. One of them then runs `grow`, with `length` set.
#define APPEND(index, counter, grow) {                                       \
    uvec4 lanes_ = subgroupBallot(true);                                     \
    uint total_ = subgroupBallotBitCount(lanes_), first_ = 0;                \
    if (subgroupElect()) {                                                   \
        first_ = atomicAdd(counter, total_);                                 \
        uint length = first_ + total_;                                       \
        grow;                                                                \
    }                                                                        \
    index = subgroupBroadcastFirst(first_) + subgroupBallotExclusiveBitCount(lanes_); \
}

#define COUNT(counter, amount) if ((amount) != 0) { \
    uint sum_ = subgroupAdd(amount);                \
    if (subgroupElect()) {                          \
        atomicAdd(counter, sum_);                   \
    }                                               \
}

// Makes a dispatch large enough for `items`. Arguments start each frame empty, and only grow, so the views of one
// dispatch can share them, and no kernel has to run in between to set them.
#define GROW(args, items, per_workgroup) {                                   \
    uint workgroups_ = ((items) + (per_workgroup) - 1) / (per_workgroup);    \
    atomicMax(args.x, min(workgroups_, DISPATCH_WIDTH));                     \
    if (workgroups_ > DISPATCH_WIDTH) {                                      \
        atomicMax(args.y, (workgroups_ + DISPATCH_WIDTH - 1) / DISPATCH_WIDTH); \
    }                                                                        \
}
