// Averages ambient occlusion over one period of its pattern, among the pixels that lie on about the same plane.

#include "reads/noisy_ambient"
#include "writes/ambient"
#include "shade/ambient.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

// How far off the plane a pixel may lie, in the widths of a pixel.
const float TOLERANCE = 10;

// The lesser of the changes in depth to either side.
float slope_along(ivec2 square, ivec2 axis, float depth) {
    float ahead = ambient_depth(noisy_ambient[ambient_index(square + axis)]) - depth;
    float behind = depth - ambient_depth(noisy_ambient[ambient_index(square - axis)]);
    return abs(ahead) < abs(behind) ? ahead : behind;
}

void main() {
    ivec2 square = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(square, AMBIENT_SIZE))) {
        return;
    }
    float depth = ambient_depth(noisy_ambient[ambient_index(square)]), strictness = pixels_per_depth(depth) / TOLERANCE;
    vec2 slope = vec2(slope_along(square, ivec2(1, 0), depth), slope_along(square, ivec2(0, 1), depth)), sum = vec2(1e-6);
    // At the picture's edge the period moves inside.
    ivec2 first = max(min(square - 1, AMBIENT_SIZE - 4), 0) - square;
    for (int y = 0; y < 4 && depth > 0; y++) {
        [[unroll]] for (int x = 0; x < 4; x++) {
            uint word = noisy_ambient[ambient_index(square + first + ivec2(x, y))];
            float off = abs(ambient_depth(word) - depth - dot(slope, vec2(first + ivec2(x, y))));
            sum += vec2(ambient_openness(word), 1) * (ambient_depth(word) > 0 ? max(1 - off * strictness, 0) : 0);
        }
    }
    ambient[ambient_index(square)] = packed_ambient(depth, sum.x / sum.y);
}
