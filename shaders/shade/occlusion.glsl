// What stands between a surface and its light: the casters in the shadow views, and its neighbours in the picture.

#include "reads/shadows"
#include "reads/shadow_maps"
#include "reads/ambient?"
#include "shade/ambient.glsl"

// A surface that takes shadows, in light space.
struct Receiver {
    vec3 point;
    // The height that its plane gains along x and y, and along the light for a step off the plane.
    vec3 slope;
    // How far its level may lie from the source.
    float error;
    // The view that serves it, and how near it is to the next.
    float level;
};

Receiver receiver_at(vec3 point, vec3 face, vec3 smooth_normal, float error) {
    // The plane of a rough surface's facet holds for a short way only: a grazing one would rise through what shades it.
    float least = clamp(2 * distance(face, smooth_normal), 0.02, 0.2);
    face = face * shadows.basis;
    // A facet may be turned from the light where the curve that it stands for is not.
    float cosine = max(max(face.z, 0.5 * dot(smooth_normal, shadows.basis[2])), least);
    return Receiver(point * shadows.basis, vec3(-face.xy, 1) / cosine, error, log2(max(dot(point, shadows.ahead), 1)));
}

// The share of the light that arrives, by nine texels under a quadratic B-spline. Each is held against the receiver's own
// plane, raised by its error as the casters have sunk by theirs. Nothing moves sideways, so edges and contacts stay put.
float light_in(uint nth, Receiver receiver) {
    Cascade cascade = shadows.cascades[nth];
    vec3 at = (receiver.point - cascade.corner) * cascade.density;
    vec2 size = vec2(cascade.size & 0xFFFFu, cascade.size >> 16), middle = clamp(floor(at.xy), vec2(1), size - 2);
    vec2 within = at.xy - middle - 0.5, before = 0.5 - within, after = 0.5 + within;
    mat3x2 weights = mat3x2(0.5 * before * before, 0.75 - within * within, 0.5 * after * after);
    float top = at.z + (0.5 * receiver.error * cascade.density + 0.03) * receiver.slope.z + 0.25, sum = 0;
    uint first = (uint(middle.y) - 1) * uint(size.x) + uint(middle.x) - 1;
    vec3 down = vec3(weights[0].y, weights[1].y, weights[2].y);
    // A row at a time, to spare registers.
    uint y = 0;
    [[dont_unroll]] do {
        [[unroll]] for (uint x = 0; x < 3; x++) {
            float height = uintBitsToFloat(shadow_maps(nth)[first + y * uint(size.x) + x].y) * cascade.height;
            sum += height <= top + max(dot(receiver.slope.xy, vec2(x, y) - 1 - within), 0) ? weights[x].x * down.x : 0;
        }
        down = down.yzx;
    } while (++y < 3);
    return middle == floor(at.xy) && at.z > 0 ? sum : 1;
}

float light_at(Receiver receiver) {
    const float FADE_START = 1 + log2(float(SHADOW_FADE_PERCENT) / 100);
    float level = min(receiver.level, float(shadows.count) - 1), share = 1 - smoothstep(FADE_START, 1, fract(level));
    float left = 1, sum = 0;
    uint nth = uint(max(level, 0));
    if (nth < shadows.count) do {
        sum += share * light_in(nth, receiver);
        share = left -= share;
    } while (left > 0 && ++nth < shadows.count);
    return sum + left;
}

// How open a pixel is to its surroundings, from those of the four nearest squares that lie at its depth.
float openness_at(uvec2 pixel, float depth) {
    if (ambient_address == uvec2(0)) {
        return 1;
    }
    // A wire that no square has met is open.
    vec2 sum = vec2(1e-4), part = vec2(pixel & 1u) * 0.49 + 0.005;
    [[unroll]] for (int nth = 0; nth < 4; nth++) {
        uint word = ambient[ambient_index(ivec2(pixel / 2) + ivec2(nth & 1, nth >> 1))];
        vec2 near = mix(1 - part, part, bvec2(nth & 1, nth >> 1));
        float apart = (ambient_depth(word) - depth) * pixels_per_depth(depth) / 8, square = 1 + apart * apart;
        sum += vec2(ambient_openness(word), 1) * (ambient_depth(word) > 0 ? near.x * near.y / (square * square) : 0);
    }
    return sum.x / sum.y;
}
