// The pixels that a far box may cover.

#include "reads/lens"
#include "reads/blocks"
#include "cull/frustum.glsl"

struct Cover {
    ivec2 first;
    ivec2 size;
    // Of the box's nearest corner, as the visibility buffer holds it.
    float depth;
};

// The box is wholly in front of the eye.
Cover cover_of(Box box) {
    vec3 size = box.upper - box.lower, least = vec3(3e38), most = vec3(-3e38);
    vec4 first = lens.pixel_from_view * vec4(box.lower, 1);
    mat3x4 edges = mat3x4(lens.pixel_from_view[0] * size.x, lens.pixel_from_view[1] * size.y, lens.pixel_from_view[2] * size.z);
    [[unroll]] for (int i = 0; i < 8; i++) {
        vec4 corner = first + edges * vec3(i & 1, i >> 1 & 1, i >> 2);
        vec3 point = corner.xyz * (1 / corner.w);
        least = min(least, point);
        most = max(most, point);
    }
    vec2 lower = clamp(ceil(least.xy - 0.5), vec2(0), vec2(lens.size)), upper = clamp(floor(most.xy + 0.5), vec2(0), vec2(lens.size));
    return Cover(ivec2(lower), max(ivec2(upper - lower), 0), most.z);
}

Box bounds_of_block(uint block) {
    return bounds_in_view(blocks[block].origin, blocks[block].lower, blocks[block].upper);
}

// Steps through a cover row by row.
ivec2 next_pixel(Cover cover, ivec2 pixel) {
    return pixel.x + 1 < cover.first.x + cover.size.x ? ivec2(pixel.x + 1, pixel.y) : ivec2(cover.first.x, pixel.y + 1);
}
