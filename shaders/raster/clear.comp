// Empties a visibility buffer, or starts it from the caller's depth, so that what the caller drew hides and culls.

#include "writes/visibility"
#include "writes/overdraw?"
#include "writes/windings?"
#include "reads/view"
#ifdef OCCLUDERS
#include "reads/occluders"
#endif

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy, cleared = uvec2(0);
    if (any(greaterThanEqual(pixel, view.size))) {
        return;
    }
#ifdef OCCLUDERS
    float theirs = texelFetch(occluders, ivec2(pixel), 0).x, depth = (theirs - view.target_depth.x) / view.target_depth.y;
    // What lies beyond the whole world is marked too, so that the backdrop leaves it.
    cleared = theirs != view.target_depth.z ? uvec2(NONE, floatBitsToUint(clamp(depth, 1e-30, 1))) : cleared;
#endif
    visibility[pixel.y * view.size.x + pixel.x] = cleared;
    if (overdraw_address != uvec2(0)) {
        overdraw[pixel.y * view.size.x + pixel.x] = 0;
    }
    if (windings_address != uvec2(0)) {
        windings[pixel.y * view.size.x + pixel.x] = uvec2(0);
    }
}
