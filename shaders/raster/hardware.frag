// The graphics pipeline's fragments. They go to the same buffer as the compute rasteriser's, so there are no attachments.

#include "raster/fragment.glsl"

#ifdef MESH
layout(location = 0) perprimitiveEXT flat in uint id;
layout(location = 1) perprimitiveEXT flat in vec2 yielding;
#else
layout(location = 0) flat in uint id;
layout(location = 1) flat in vec2 yielding;
#endif

#ifndef ATOMICS_64
// Without 64-bit atomics, one draw settles the depths and a second gives each pixel its triangle.
#include "parameter/names_triangles"
#include "writes/visibility"
#endif

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    float slope = fwidth(gl_FragCoord.z), z = yielding.x > 0 ? receded(gl_FragCoord.z, slope, yielding) : gl_FragCoord.z;
    uint at = pixel.y * view.size.x + pixel.x, depth = floatBitsToUint(clamp(z, 1e-37, 1));
    if (gl_HelperInvocation || is_behind(at, depth) || (HAS_SECTIONS && is_left_out(id))) {
        return;
    }
    Triangle triangle;
    if (needs_triangle()) {
        triangle = triangle_of(id, UV_SETS);
    }
    uint side = gl_FrontFacing ? FRONT : BACK;
#ifndef ATOMICS_64
    side |= NAMES_TRIANGLES != 0 ? DRAWN_AGAIN : 0;
#endif
    if (CLASS != CLASS_OPAQUE && !exists(triangle, id, pixel, depth, side)) {
        return;
    }
#ifdef ATOMICS_64
    count_overdraw(at);
    uvec2 met = write_sample(at, uvec2(id, depth));
    if (is_tie(depth, met.y)) {
        settle_tie(at, depth, id, met.x);
    }
#else
    if (NAMES_TRIANGLES == 0) {
        count_overdraw(at);
        if (atomicMax(visibility[at].y, depth) < depth) {
            visibility[at].x = NONE;
        }
    } else if (visibility[at].y == depth) {
        uint holder = NONE;
        while (holder == NONE || wins_tie(id, holder)) {
            uint found = atomicCompSwap(visibility[at].x, holder, id);
            if (found == holder) {
                break;
            }
            holder = found;
        }
    }
#endif
}
