// The clusters that one dispatch or draw rasterises: those of one bin, in one set.

#include "parameter/draw_set"
#include "parameter/bin"
#include "reads/cut_counts"
#include "reads/bins"
#include "cut/sets.glsl"

// A cut that has failed is not drawn, and its rescue takes the place of the final set.
uint drawn_set() {
    return cut_counts.failed != 0 && DRAW_SET == DRAW_FINAL ? DRAW_RESCUE : DRAW_SET;
}

// There may be more workgroups than this.
uint bin_length() {
    return cut_counts.failed != 0 && DRAW_SET == DRAW_EARLY ? 0 : cut_counts.bin_counts[drawn_set() * BINS + BIN];
}

// An index into the visible clusters.
uint binned(uint nth) {
    return bins[place_in_bins(drawn_set(), BIN, nth)];
}
