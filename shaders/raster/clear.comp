// Empties a visibility buffer, or starts it from the caller's depth, so that what the caller drew hides and culls.

#include "writes/visibility"
#include "writes/overdraw?"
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
    float theirs = texelFetch(occluders, ivec2(pixel), 0).x, depth = min((theirs - view.target_depth.x) / view.target_depth.y, 1);
    cleared = theirs != view.target_depth.z && depth > 0 ? uvec2(NONE, floatBitsToUint(depth)) : cleared;
#endif
    visibility[pixel.y * view.size.x + pixel.x] = cleared;
    if (overdraw_address != uvec2(0)) {
        overdraw[pixel.y * view.size.x + pixel.x] = 0;
    }
}
