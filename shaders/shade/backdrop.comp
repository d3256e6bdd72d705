// Paints what lies behind everything. It runs only when that changes; each frame starts from a copy.

#include "writes/picture"
#include "shade/light.glsl"

layout(local_size_x = TILE, local_size_y_id = 3) in;

const uint ROWS = TILE / gl_WorkGroupSize.y;

vec3 backdrop(uvec2 pixel) {
    vec2 from_centre = vec2(ivec2(pixel)) + 0.5 - vec2(lens.size) / 2;
    if (IS_OUTDOORS) {
        vec3 direction = normalize(lens.basis * vec3(from_centre * vec2(1, -1), lens.orthographic != 0 ? -float(lens.size.y) : -lens.focal));
        return tone_mapped(HAS_TERRAIN ? sky_along(direction, 0) : surroundings(direction, 0));
    }
    // A little noise hides the steps of so dark a gradient.
    float noise = float(scramble(pixel.y << 16 | pixel.x) & 0xFFu) / 255 - 0.5;
    return vec3(0.97, 1, 1.06) * (mix(0.05, 0.018, smoothstep(0, 0.75, length(from_centre / vec2(lens.size)))) + noise * 0.001);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy * uvec2(1, ROWS);
    for (uint end = min(pixel.y + ROWS, lens.size.y); pixel.x < lens.size.x && pixel.y < end; pixel.y++) {
        picture[pixel.y * lens.size.x + pixel.x] = encoded(backdrop(pixel));
    }
}
