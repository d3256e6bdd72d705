// FXAA: smooths along edges, and never across. It reads only the picture, so depths stay as they are.

#include "writes/picture"
#include "reads/aliased"
#include "shade/pixels.glsl"

vec4 colour_at(ivec2 pixel) {
    return imageLoad(aliased, clamp(pixel, ivec2(0), ivec2(view.size) - 1));
}

float luma(vec4 colour) {
    return dot(colour.rgb, vec3(0.3, 0.59, 0.11));
}

// `near` is the 3 by 3 pixels round it.
vec4 smoothed(ivec2 pixel, vec4 near[9]) {
    float lumas[9];
    float least = 1, most = 0;
    [[unroll]] for (int i = 0; i < 9; i++) {
        lumas[i] = luma(near[i]);
        least = min(least, lumas[i]);
        most = max(most, lumas[i]);
    }
    vec2 gradient = vec2(lumas[2] + 2 * lumas[5] + lumas[8] - lumas[0] - 2 * lumas[3] - lumas[6],
                         lumas[6] + 2 * lumas[7] + lumas[8] - lumas[0] - 2 * lumas[1] - lumas[2]);
    // A clean edge has a gradient of four times its contrast. Fine detail has much less, and is left sharp.
    float contrast = most - least, strength = smoothstep(0.06, 0.18, contrast) * smoothstep(1, 2.5, length(gradient) / max(contrast, 1e-3));

    // Five taps along the edge's major axis, the inner two leaning with its slope.
    bool runs_across = abs(gradient.y) >= abs(gradient.x);
    float slope = -(runs_across ? gradient.x : gradient.y) / ((runs_across ? gradient.y : gradient.x) + 1e-9);
    float lean = min(abs(slope), 1) * 0.5;
    vec4 straight = runs_across ? near[3] + near[5] : near[1] + near[7];
    vec4 diagonal = slope > 0 ? near[0] + near[8] : near[2] + near[6];
    ivec2 reach = runs_across ? ivec2(2, 0) : ivec2(0, 2);
    float outer = 0.7 * (1 - smoothstep(0.3, 0.8, abs(slope)));
    vec4 sum = 1.6 * near[4] + mix(straight, diagonal, lean);
    if (strength > 0) {
        sum += outer * (colour_at(pixel + reach) + colour_at(pixel - reach));
    }
    return mix(near[4], sum / (3.6 + 2 * outer), strength);
}

#ifdef TILED
void main() {
    uvec2 pixel;
    uint rows = find_pixels(pixel);
    vec4 near[9];
    [[unroll]] for (int i = 3; i < 9; i++) {
        near[i] = colour_at(ivec2(pixel) + ivec2(i % 3 - 1, i / 3 - 2));
    }
    for (; rows > 0; rows--, pixel.y++) {
        [[unroll]] for (int i = 0; i < 9; i++) {
            near[i] = i < 6 ? near[(i + 3) % 9] : colour_at(ivec2(pixel) + ivec2(i - 7, 1));
        }
        imageStore(picture, ivec2(pixel), smoothed(ivec2(pixel), near));
    }
}
#else
#include "parameter/takes_all"
#include "reads/visibility"
#include "reads/nearer?"

shared bool has_surface;

// A tile of nothing but backdrop is only copied.
void main() {
    uvec2 pixel = min(gl_GlobalInvocationID.xy, view.size - 1);
    uint at = pixel.y * view.size.x + pixel.x;
    has_surface = TAKES_ALL != 0;
    barrier();
    if (visibility[at].y != 0 || (nearer_address != uvec2(0) && nearer[at].y != 0)) {
        has_surface = true;
    }
    barrier();
    vec4 near[9];
    near[4] = colour_at(ivec2(pixel));
    if (has_surface) {
        [[unroll]] for (int i = 0; i < 9; i++) {
            near[i] = colour_at(ivec2(pixel) + ivec2(i % 3 - 1, i / 3 - 1));
        }
        near[4] = smoothed(ivec2(pixel), near);
    }
    imageStore(picture, ivec2(pixel), near[4]);
}
#endif
