// Where the bins lie. Each has room for a whole cut, and two sets share it: one from the front, and one from the back.

#include "reads/cut"

uint place_in_bins(uint set, uint bin, uint nth) {
    return bin * cut.capacity + (set == DRAW_FINAL || set == DRAW_RESCUE ? cut.capacity - 1 - nth : nth);
}

// Entries of the visible list that belong to the cut that stands.
#define CUT_LENGTH min(cut_counts.cluster_counts[cut_counts.failed], cut.capacity)
