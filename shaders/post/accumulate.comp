// Temporal anti-aliasing: adds a jittered frame to the mean of those before it, in linear colour.
//
// While the view rests that is all, and the mean is exact. With MOVING the mean is fetched from where the surface was,
// dropped if something hid it there, and kept within the colours that are now round the pixel, so that it leaves no ghost.

#include "reads/temporal"
#include "reads/view"
#include "reads/aliased"
#include "reads/visibility"
#include "reads/nearer?"
#include "reads/past"
#include "writes/accumulated"
#include "writes/picture"
#include "common/srgb.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

ivec2 inside(ivec2 pixel) {
    return clamp(pixel, ivec2(0), ivec2(view.size) - 1);
}

uint index_of(ivec2 pixel) {
    return inside(pixel).y * view.size.x + inside(pixel).x;
}

vec4 colour_at(ivec2 pixel) {
    return imageLoad(aliased, inside(pixel));
}

vec4 linear_of(vec4 bytes) {
    return vec4(linear_from_srgb(bytes.rgb / max(bytes.a, 1e-4)), 1) * bytes.a;
}

float depth_at(ivec2 pixel) {
    uint at = index_of(pixel);
    return uintBitsToFloat(max(visibility[at].y, nearer_address != uvec2(0) ? nearer[at].y : 0));
}

vec4 past_at(ivec2 pixel) {
    uvec2 words = past[index_of(pixel)].colour;
    vec4 roots = vec4(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y));
    return roots * roots;
}

#ifdef MOVING
// Catmull-Rom's weights for the four pixels round a point.
vec4 weights_at(float part) {
    return vec4(-0.5, 1.5, -1.5, 0.5) * part * part * part + vec4(1, -2.5, 2, -0.5) * part * part + vec4(-0.5, 0, 0.5, 0) * part + vec4(0, 1, 0, 0);
}

vec4 joined(ivec2 pixel, vec4 colour) {
    vec4 least = vec4(1), most = vec4(0);
    vec2 depths = vec2(1, 0);
    for (int nth = 0; nth < 9; nth++) {
        ivec2 other = pixel + ivec2(nth % 3, nth / 3) - 1;
        vec4 near = colour_at(other);
        float depth = depth_at(other);
        least = min(least, near);
        most = max(most, near);
        depths = vec2(min(depths.x, depth), max(depths.y, depth));
    }
    // An edge moves with what is in front.
    vec4 was = temporal.last_from_pixel * vec4(vec2(pixel) + 0.5, depths.y, 1);
    vec2 at = was.xy / was.w - 0.5;
    if (!(was.w > 0) || any(greaterThan(abs(at + 0.5 - vec2(view.size) / 2), vec2(view.size) / 2))) {
        return colour;
    }
    ivec2 first = ivec2(floor(at));
    vec4 across = weights_at(fract(at.x)), down = weights_at(fract(at.y)), mean = vec4(0);
    float nearest = 0;
    [[unroll]] for (int nth = 0; nth < 4; nth++) {
        nearest = max(nearest, past[index_of(first + ivec2(nth & 1, nth >> 1))].depth);
    }
    for (int y = 0; y < 4; y++, down = down.yzwx) {
        [[unroll]] for (int x = 0; x < 4; x++) {
            mean += past_at(first + ivec2(x, y) - 1) * (across[x] * down.x);
        }
    }
    float depth = was.z / was.w;
    bool was_hidden = nearest > depth + (depths.y - depths.x) + depth * temporal.tolerance.x + temporal.tolerance.y;
    vec4 one = linear_of(least), other = linear_of(most);
    return was_hidden ? colour : mix(clamp(mean, min(one, other), max(one, other)), colour, temporal.weight);
}
#else
vec4 joined(ivec2 pixel, vec4 colour) {
    return temporal.weight < 1 ? mix(past_at(pixel), colour, temporal.weight) : colour;
}
#endif

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (pixel != inside(pixel)) {
        return;
    }
    vec4 bytes = colour_at(pixel), mean = joined(pixel, linear_of(bytes)), roots = sqrt(mean);
    accumulated[index_of(pixel)] = Accumulated(uvec2(packUnorm2x16(roots.xy), packUnorm2x16(roots.zw)), depth_at(pixel));
    imageStore(picture, pixel, temporal.weight < 1 ? vec4(srgb_from_linear(min(mean.rgb / max(mean.a, 1e-4), 1)), 1) * mean.a : bytes);
}
