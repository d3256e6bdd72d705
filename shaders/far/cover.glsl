// The pixels that a far box may cover.

#include "reads/view"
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
    mat4 rows = transpose(view.pixel_from_view);
    vec3 extent = (box.upper - box.lower) / 2;
    vec4 centre = view.pixel_from_view * vec4(box.lower + extent, 1);
    vec2 middle = centre.xy / centre.w;
    float shrink = 1 / max(centre.w - dot(abs(rows[3].xyz), extent), 1e-30);
    vec2 reach = vec2(dot(abs(rows[0].xyz - middle.x * rows[3].xyz), extent), dot(abs(rows[1].xyz - middle.y * rows[3].xyz), extent));
    reach = reach * shrink + 1.0 / 256;
    vec2 lower = clamp(ceil(middle - reach - 0.5), vec2(0), vec2(view.size)), upper = clamp(floor(middle + reach + 0.5), vec2(0), vec2(view.size));
    return Cover(ivec2(lower), max(ivec2(upper - lower), 0), (centre.z + dot(abs(rows[2].xyz), extent)) * shrink);
}

Box bounds_of_block(uint block) {
    return bounds_in_view(blocks[block].origin, blocks[block].lower, blocks[block].upper);
}

// Steps through a cover row by row.
ivec2 next_pixel(Cover cover, ivec2 pixel) {
    return pixel.x + 1 < cover.first.x + cover.size.x ? ivec2(pixel.x + 1, pixel.y) : ivec2(cover.first.x, pixel.y + 1);
}

// Takes the lowest member out of a set of 64, which is not empty.
uint take_lowest(inout uvec2 set) {
    uint member = set.x != 0 ? findLSB(set.x) : 32 + findLSB(set.y);
    set = set.x != 0 ? uvec2(set.x & (set.x - 1), set.y) : uvec2(0, set.y & (set.y - 1));
    return member;
}
