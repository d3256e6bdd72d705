// The occlusion test, against the HZB of farthest depths.

#include "reads/cut"
#include "reads/view"
#include "reads/hzb?"

#ifdef KEEPS_OCCLUSION
Occlusion kept_occlusion;
#endif

// Whether a box is wholly behind what the HZB holds. The first phase asks of the last frame's HZB, through the
// last frame's camera. That is only a guess, since the second phase asks again about all that it held back.
bool is_hidden(mat3 linear, vec3 position, Box box, uint phase) {
    mat4 pixel_from_view = cut.hzb_from_view[phase];
    vec3 size = box.upper - box.lower;
    vec4 first = pixel_from_view * vec4(linear * box.lower + position, 1);
    mat3x4 edges = mat3x4(pixel_from_view) * mat3(linear[0] * size.x, linear[1] * size.y, linear[2] * size.z);

    // Either w or depth times w is the same at every corner, so the nearest corner is found without visiting them.
    float least_w = first.w + min(edges[0].w, 0) + min(edges[1].w, 0) + min(edges[2].w, 0);
    float most_z = first.z + max(edges[0].z, 0) + max(edges[1].z, 0) + max(edges[2].z, 0);
    if (most_z >= least_w || (phase == PHASE_EARLY && !has(cut.flags, VIEW_HAS_HISTORY))) {
        return false;
    }
    vec2 least = vec2(3e38), most = vec2(-3e38);
    [[unroll]] for (int i = 0; i < 8; i++) {
        vec3 corner = first.xyw + mat3(edges[0].xyw, edges[1].xyw, edges[2].xyw) * vec3(i & 1, i >> 1 & 1, i >> 2);
        vec2 point = corner.xy / max(corner.z, 1e-30);
        least = min(least, point);
        most = max(most, point);
    }

    // The rasterisers round differently from this, by more the nearer a point is to the eye than its instance's origin.
    float rounding = 1e-6 * dot(abs(position), vec3(1)) / least_w;
    float slack = 1.0 / 64 + rounding * view.focal;
    float nearest = view.orthographic != 0 ? most_z + 2e-5 : most_z / least_w * (1.0001 + rounding);
    vec2 lower = max(ceil(least - 0.5 - slack), 0), upper = min(floor(most - 0.5 + slack), vec2(view.size) - 1);
    if (any(greaterThan(lower, vec2(view.size) - 1)) || any(lessThan(upper, vec2(0)))) {
        return false;
    }

    // The finest mip in which at most four texels on each side cover those pixel centres.
    ivec2 from = ivec2(min(lower, upper)), to = ivec2(max(lower, upper));
    int shift = max(findMSB(max(to.x - from.x, to.y - from.y)) - 1, 1);
    shift += int(any(greaterThan((to >> shift) - (from >> shift), ivec2(3))));
    from >>= shift;
    to >>= shift;
    uint start = cut.mip_offsets[shift - 1], width = ((view.size.x - 1) >> shift) + 1;
#ifdef KEEPS_OCCLUSION
    kept_occlusion = Occlusion(0, shift - 1, nearest, 1);
    for (int y = from.y; y <= to.y; y++) {
        for (int x = from.x; x <= to.x; x++) {
            kept_occlusion.farthest = min(kept_occlusion.farthest, hzb[start + y * width + x]);
        }
    }
#endif
    ivec2 texel = from;
    while (texel.y <= to.y && hzb[start + texel.y * width + texel.x] > nearest) {
        texel = texel.x < to.x ? ivec2(texel.x + 1, texel.y) : ivec2(from.x, texel.y + 1);
    }
    return texel.y > to.y;
}
