// Draws a far cell as one: a ray for each of its pixels, which meets only the members in the slabs that it crosses.

#include "reads/traced_pixels"
#include "far/impostor.glsl"

// The pieces that a ray is cut into at most. Each finds its members by its own box.
const float MOST_PIECES = 4;

// The members whose bounds may reach between two points, which are measured in slabs.
uvec2 members_between(uint block, vec3 from, vec3 to) {
    uvec3 least = uvec3(clamp(min(from, to), 0, SLABS - 1)), most = uvec3(clamp(max(from, to), 0, SLABS - 1));
    uvec2 found = uvec2(NONE);
    [[unroll]] for (uint axis = 0; axis < 3; axis++) {
        found &= blocks[block].started[axis * SLABS + most[axis]] & blocks[block].unended[axis * SLABS + least[axis]];
    }
    return found;
}

void trace(uint block, Box bounds, ivec2 pixel) {
    Ray ray = ray_through(pixel);
    vec3 slabs = SLABS / (bounds.upper - bounds.lower), start = (ray.origin - bounds.lower) * slabs, along = ray.direction * slabs;
    vec2 inside = crossing(start, along, 0, SLABS);
    float first = inside.x, last = inside.y;
    vec3 crossed = abs(along) * (last - first);
    float pieces = first < last ? clamp(ceil(max(crossed.x, crossed.z) / 2), 1, MOST_PIECES) : 0, piece = 0;
    vec3 stride = along * (last - first) / max(pieces, 1), point = start + along * first;

    uvec2 best = uvec2(0), tried = uvec2(0);
    uint winner = NONE;
    // A member that starts in a later piece cannot be in front of what was met before that piece.
    for (; piece < pieces && best.y <= depth_of(ray, mix(first, last, piece / pieces)) + 128; piece++, point += stride) {
        uvec2 left = members_between(block, point, point + stride) & ~tried;
        tried |= left;
        while (left != uvec2(0)) {
            uint index = members[block * BLOCK_INSTANCES + take_lowest(left)];
            uvec2 met = meet(target_of(index), ray);
            winner = met.y > best.y ? index : winner;
            best = met.y > best.y ? met : best;
        }
    }
    if (winner != NONE) {
        count_overdraw(pixel);
    }
    uint entry = best.y > depth_at(pixel) ? enter(winner, cluster_of(best.x), 1) : NONE;
    if (entry != NONE) {
        write_sample(pixel, entry, best);
    }
}

void main() {
    if (INVOCATION_INDEX >= cull_counts.traced_pixel_count) {
        return;
    }
    uint block = traced_pixels[INVOCATION_INDEX] / MOST_TRACED_PIXELS;
    int nth = int(traced_pixels[INVOCATION_INDEX] % MOST_TRACED_PIXELS);
    Box bounds = bounds_of_block(block);
    Cover cover = cover_of(bounds);
    if (nth < cover.size.x * cover.size.y) {
        ivec2 pixel = cover.first + ivec2(nth % cover.size.x, nth / cover.size.x);
        if (COUNTS_OVERDRAW || depth_at(pixel) <= floatBitsToUint(cover.depth) + 128) {
            trace(block, bounds, pixel);
        }
    }
}
