// Tells the host what the nearest surface at one pixel is.

#include "parameter/pixel_index"
#include "parameter/slot"
#include "atomics/picks"
#include "reads/visibility"
#include "reads/nearer?"
#include "reads/visible_clusters"
#include "reads/visible_instances"
#include "common/space.glsl"

layout(local_size_x = 1) in;

void main() {
    uvec2 found = visibility[PIXEL_INDEX];
    if (nearer_address != uvec2(0)) {
        uvec2 glass = nearer[PIXEL_INDEX];
        found = glass.y > found.y ? glass : found;
    }
    picks[SLOT] = PickedSample(uvec2(0), uvec2(0), 0);
    if (is_surface(found)) {
        uvec2 entry = visible_clusters[found.x >> TRIANGLE_BITS];
        picks[SLOT] = PickedSample(found, entry, visible_instances[instance_of(entry)].instance);
    }
}
