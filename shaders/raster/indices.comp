// Writes the indices of a bin's clusters, for one indexed draw. An index is a place in the bin above a vertex of that
// cluster. A triangle's first index names the triangle instead: it is the provoking vertex, and carries the id.

#include "parameter/index_room"
#include "atomics/index_args"
#include "atomics/indices"
#include "raster/bin.glsl"
#include "raster/snap.glsl"

layout(local_size_x = WORKGROUP) in;

#define ARGS index_args[DRAW_SET * BINS + BIN]

shared uint first_index;

void main() {
    uint nth = WORKGROUP_INDEX;
    bool is_listed = nth < bin_length(), is_indexed = is_listed && nth < INDEX_ROOM;
    if (is_listed && gl_LocalInvocationIndex == 0) {
        if (is_indexed) {
            uint triangles = payload_of(visible_clusters[binned(nth)].y).triangle_count;
            first_index = ARGS.first_index + atomicAdd(ARGS.index_count, 3 * triangles);
        } else {
            atomicMax(ARGS.unindexed_clusters, nth + 1 - INDEX_ROOM);
        }
    }
    barrier();
    if (!is_indexed) {
        return;
    }
    // SwiftShader crashes on a buffer reference that only one branch sets.
    uvec2 entry = visible_clusters[binned(nth)];
    Payload payload = payload_of(entry.y);
    uint flags = visible_instances[instance_of(entry)].flags;
    for (uint triangle = gl_LocalInvocationIndex; triangle < payload.triangle_count; triangle += WORKGROUP) {
        uvec3 codes = uvec3(INDEX_OF_TRIANGLE | triangle, front_facing_corners(flags, payload, triangle).yz) | nth << INDEX_BITS;
        [[unroll]] for (uint corner = 0; corner < 3; corner++) {
            indices[first_index + 3 * triangle + corner] = codes[corner];
        }
    }
}
