// Runs between the stages of a cut, and decides whether each has anything to do. The host records every stage of every
// frame, since it would hear of a failed cut only frames later; a stage that is not needed gets empty launches.

#include "common/launch.glsl"
#include "writes/frontier"
#include "reads/last_frontier"
#include "reads/view"
#include "reads/lens"

layout(local_size_x = 1) in;

// A stage, or STEP_DRAW or STEP_REBIN.
#define NEXT push.parameters.x

const Launch NOTHING = Launch(0, 1, 1, 0);

void empty_bins() {
    for (uint bin = 0; bin < 6; bin++) {
        state.bin_counts[bin] = 0;
        state.bin_ends[bin] = 0;
    }
}

void begin_stage(bool has_failed) {
    bool starts_again = NEXT == STAGE_EARLY || (NEXT >= STAGE_RESCUE && has_failed);
    bool is_late = NEXT == STAGE_LATE && !has_failed;
    if (starts_again) {
        state.stage = NEXT;
        state.overflowed = 0;
        state.visible_count = 0;
        state.tally = Tally(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        frontier[0].x = 0;
        empty_bins();
    }
    if (starts_again && NEXT != STAGE_EARLY) {
        state.launches[LAUNCH_PIXELS] = launch_over(lens.size.x * lens.size.y, WORKGROUP);
    }
    uint carried = NEXT == STAGE_EARLY && has(view.flags, VIEW_HAS_FRONTIER) ? last_frontier[0].x : 0;
    state.launches[LAUNCH_STARTS] = starts_again || is_late ? state.launches[LAUNCH_PLACED] : NOTHING;
    state.launches[LAUNCH_RESUME] = launch_over(is_late ? state.deferred_count : carried, WORKGROUP);
    state.launches[LAUNCH_RETEST] = launch_over(is_late ? state.deferred_cluster_count : 0, WORKGROUP);
    state.launches[LAUNCH_CLAIMS] = launch_over(starts_again ? view.claim_count : 0, WORKGROUP);
    state.launches[LAUNCH_GROUPS] = NOTHING;
    // What is left in the last queue stays, as the mark of a failed cut, until the cut starts again.
    for (uint queue = 0; queue < view.dispatches + uint(starts_again); queue++) {
        state.launches[LAUNCH_QUEUE + queue] = NOTHING;
    }
}

// A failed cut is never drawn. Blended clusters wait for the end, so their bins are drawn whole.
void begin_draw(bool has_failed) {
    for (uint bin = 0; bin < 6; bin++) {
        uint start = bin / 2 == CLASS_BLENDED ? 0 : state.bin_ends[bin];
        uint end = has_failed ? start : state.bin_counts[bin];
        state.bin_starts[bin] = start;
        state.bin_ends[bin] = end;
        if (bin % 2 == 0) {
            state.launches[LAUNCH_RASTER + bin / 2] = launch_over(end - start, 1);
        } else {
            state.draws[bin / 2] = Draw(3 * MAX_CLUSTER_TRIANGLES, end - start, 0, 0);
        }
    }
}

void main() {
    uint remaining = state.launches[LAUNCH_QUEUE + view.dispatches].count;
    bool has_failed = (state.overflowed != 0 || remaining != 0) && state.stage != STAGE_ROOTS;
    state.ever_overflowed |= state.overflowed;
    if (state.queue_remaining == 0 && state.overflowed == 0) {
        state.queue_remaining = remaining;
    }
    if (NEXT == STEP_DRAW) {
        begin_draw(has_failed);
    } else if (NEXT == STEP_REBIN) {
        empty_bins();
        state.launches[LAUNCH_VISIBLE] = launch_over(min(state.visible_count, view.capacity), WORKGROUP);
    } else {
        begin_stage(has_failed);
    }
}
