// The occlusion test, against the pyramid of farthest depths.

#include "reads/view"
#include "reads/lens"
#include "reads/pyramid"

#ifdef KEEPS_OCCLUSION
Occlusion kept_occlusion;
#endif

// Whether a box is wholly behind what the pyramid holds. The first phase asks of the last frame's pyramid, through the
// last frame's lens. That is only a guess, since the second phase asks again about all that it held back.
bool is_hidden(mat3 linear, vec3 position, Box box, uint stage) {
    mat4 pixel_from_view = stage == STAGE_EARLY ? view.last_pixel_from_view : lens.pixel_from_view;
    vec3 size = box.upper - box.lower;
    vec4 first = pixel_from_view * vec4(linear * box.lower + position, 1);
    mat3x4 edges = mat3x4(pixel_from_view) * mat3(linear[0] * size.x, linear[1] * size.y, linear[2] * size.z);

    vec3 least = vec3(3e38), most = vec3(-3e38);
    float least_w = 3e38;
    bool is_clipped = false;
    [[unroll]] for (int i = 0; i < 8; i++) {
        vec4 corner = first + edges * vec3(i & 1, i >> 1 & 1, i >> 2);
        is_clipped = is_clipped || corner.z >= corner.w;
        vec3 point = corner.xyz / max(corner.w, 1e-30);
        least = min(least, point);
        most = max(most, point);
        least_w = min(least_w, corner.w);
    }
    if (is_clipped || (stage == STAGE_EARLY && !has(view.flags, VIEW_HAS_HISTORY))) {
        return false;
    }

    // The rasterisers round differently from this, by more the nearer a point is to the eye than its instance's origin.
    float rounding = 1e-6 * dot(abs(position), vec3(1)) / least_w;
    float slack = 1.0 / 64 + rounding * lens.focal;
    float nearest = lens.orthographic != 0 ? most.z + 2e-5 : most.z * (1.0001 + rounding);
    vec2 lower = max(ceil(least.xy - 0.5 - slack), 0), upper = min(floor(most.xy - 0.5 + slack), vec2(lens.size) - 1);
    if (any(greaterThan(lower, vec2(lens.size) - 1)) || any(lessThan(upper, vec2(0)))) {
        return false;
    }

    // The finest mip in which at most four texels on each side cover those pixel centres.
    ivec2 from = ivec2(min(lower, upper)), to = ivec2(max(lower, upper));
    int shift = max(findMSB(max(to.x - from.x, to.y - from.y)) - 1, 1);
    shift += int(any(greaterThan((to >> shift) - (from >> shift), ivec2(3))));
    from >>= shift;
    to >>= shift;
    uint start = view.mip_offsets[shift - 1], width = ((lens.size.x - 1) >> shift) + 1;
#ifdef KEEPS_OCCLUSION
    kept_occlusion = Occlusion(0, shift - 1, nearest, 1);
    for (int y = from.y; y <= to.y; y++) {
        for (int x = from.x; x <= to.x; x++) {
            kept_occlusion.farthest = min(kept_occlusion.farthest, pyramid[start + y * width + x]);
        }
    }
#endif
    ivec2 texel = from;
    while (texel.y <= to.y && pyramid[start + texel.y * width + texel.x] > nearest) {
        texel = texel.x < to.x ? ivec2(texel.x + 1, texel.y) : ivec2(from.x, texel.y + 1);
    }
    return texel.y > to.y;
}
