// Bins a finished cut again, to be drawn through another camera or with its culled clusters.

#include "parameter/only_culled"
#include "reads/cut_counts"
#include "writes/visible_clusters"
#include "reads/visible_instances"
#include "cut/bins.glsl"

layout(local_size_x = WORKGROUP) in;

void main() {
    for (uint index = INVOCATION_INDEX; index < CUT_LENGTH; index += gl_NumWorkGroups.x * WORKGROUP) {
        uvec2 entry = visible_clusters[index];
        if (ONLY_CULLED == 0 || entry.x >> TAG_CULLED_SHIFT != 0) {
            uint tag = bin(index, visible_instances[instance_of(entry)], entry, DRAW_REBINNED);
            visible_clusters[index].x = (entry.x & ~TAG_HARDWARE) | tag;
        }
    }
}
