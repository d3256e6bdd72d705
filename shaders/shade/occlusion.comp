// Ambient occlusion: how high the horizon stands over each pixel's tangent plane, in four directions that each of 16
// neighbours turns its own way. A surface counts only within the radius in depth too, so a distant one gets no halo.

#include "reads/visibility"
#include "writes/noisy_ambient"
#include "shade/ambient.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const uint DIRECTIONS = 4, STEPS = 4;
// The sine of the lowest horizon that counts. The facets of a curve lie under it.
const float FLAT = 0.1;

ivec2 centre;
float own_depth;

float depth_at(ivec2 pixel) {
    bool is_inside = all(lessThan(uvec2(pixel), view.size));
    return is_inside ? uintBitsToFloat(visibility[pixel.y * view.size.x + pixel.x].y) : 0;
}

// From the centre's surface to another pixel's, along the camera's axes and in the widths of a pixel.
vec3 towards(ivec2 step) {
    float depth = depth_at(centre + step), farther = (own_depth - depth) / max(depth, own_depth * 1e-3);
    vec2 off_axis = vec2(centre + step) + 0.5 - view.centre;
    vec3 parallel = vec3(step, depth > 0 ? (own_depth - depth) * pixels_per_depth(1) : 1e6);
    return view.orthographic != 0 ? parallel : vec3(vec2(step) + off_axis * farther, view.focal * farther);
}

// Of the two neighbours along an axis, the one that is more likely on the same surface.
vec3 tangent_along(ivec2 axis) {
    vec3 ahead = towards(axis), behind = -towards(-axis);
    return abs(ahead.z) < abs(behind.z) ? ahead : behind;
}

void main() {
    ivec2 square = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(square, AMBIENT_SIZE))) {
        return;
    }
    centre = 2 * square;
    own_depth = depth_at(centre);
    float hidden = 0;
    if (own_depth > 0) {
        vec3 normal = normalize(cross(tangent_along(ivec2(0, 1)), tangent_along(ivec2(1, 0))));
        float nth = float((square.x & 3) * 4 + (square.y & 3)), angle = (nth + shading.occlusion_phase) * (2 * PI / 16 / DIRECTIONS);
        float start = fract(nth * 0.618 + shading.occlusion_phase * 7), radius = shading.occlusion_radius;
        vec2 direction = vec2(cos(angle), sin(angle));
        uint turn = 0;
        do {
            float horizon = 0;
            [[unroll]] for (uint step = 0; step < STEPS; step++) {
                float part = (float(step) + start) / STEPS;
                vec3 other = towards(ivec2(round(direction * (2 + part * part * radius))));
                float square_range = dot(other, other), sine = dot(other, normal) * inversesqrt(square_range);
                horizon = max(horizon, (sine - FLAT) / (1 - FLAT) * clamp(1.5 - square_range / (radius * radius), 0, 1));
            }
            // The square is exact for a wall. A little more stands for what the steps miss.
            hidden += horizon * (0.45 + 0.85 * horizon) / DIRECTIONS;
            direction = vec2(-direction.y, direction.x);
            start = fract(start + 0.25);
        } while (++turn < DIRECTIONS);
    }
    noisy_ambient[ambient_index(square)] = packed_ambient(own_depth, 1 - hidden);
}
