// The graphics pipeline's fragments. They go to the same buffer as the compute rasteriser's, so there are no attachments.

#include "raster/fragment.glsl"

layout(location = 0) flat in uint id;
layout(location = 1) flat in uint sides;

// Without 64-bit atomics, one draw settles the depths and a second gives each pixel its triangle.
#define NAMES_TRIANGLES (push.parameters.y != 0)

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uint at = pixel.y * lens.size.x + pixel.x, depth = floatBitsToUint(clamp(gl_FragCoord.z, 1e-37, 1));
    if (gl_HelperInvocation || !has(sides, gl_FrontFacing ? 1 : 2)) {
        return;
    }
    Triangle triangle;
    if (needs_triangle()) {
        triangle = triangle_of(id, CLASS == CLASS_MASKED);
    }
    if (CLASS != CLASS_OPAQUE && !exists(triangle, pixel, depth)) {
        return;
    }
#ifdef ATOMICS_64
    count_overdraw(at);
    uvec2 met = write_sample(at, uvec2(id, depth));
    if (met.y == depth) {
        settle_tie(at, depth, id, met.x);
    }
#else
    if (!NAMES_TRIANGLES) {
        count_overdraw(at);
        if (atomicMax(layer[at].y, depth) < depth) {
            layer[at].x = NONE;
        }
    } else if (layer[at].y == depth) {
        uint holder = NONE;
        while (holder == NONE || wins_tie(id, holder)) {
            uint found = atomicCompSwap(layer[at].x, holder, id);
            if (found == holder) {
                break;
            }
            holder = found;
        }
    }
#endif
}
