// The compute rasteriser: a workgroup for each cluster, which transforms each vertex once and then shares out the
// triangles. It covers the same pixels as the graphics pipeline, by the same top-left rule.

#include "raster/fragment.glsl"
#include "raster/block.glsl"

layout(local_size_x_id = 4) in;

shared ivec2 points[MAX_CLUSTER_VERTICES];
shared float depths[MAX_CLUSTER_VERTICES];

// A tie that is still to be settled. Ties are rare, and a software device pays for a branch even when no lane takes it,
// so the loops below stop for one rather than hold the code that settles it.
struct Tie {
    uint at;
    uint depth;
    uint mine;
    uint met;
};

// Goes on with a triangle from a place in its box; false if it stopped at a tie.
bool fill(Payload payload, uint id, uint sides, inout ivec3 cursor, inout Tie tie) {
    uvec3 corners = corners_of(payload, low_bits(id, TRIANGLE_BITS));
    ivec2 a = points[corners.x], b = points[corners.y], c = points[corners.z];
    vec3 depth = vec3(depths[corners.x], depths[corners.y], depths[corners.z]);

    ivec2 least = min(a, min(b, c)), most = max(a, max(b, c));
    ivec2 first = max((least + PIXEL / 2 - 1) >> SUBPIXEL_BITS, 0);
    ivec2 size = max(min((most - PIXEL / 2) >> SUBPIXEL_BITS, ivec2(lens.size) - 1) - first + 1, 0);
    // The picture's y runs down, so this is positive for a triangle that runs clockwise.
    int area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    // Only a container that lies about its longest edge gets past the limit.
    bool is_small = all(lessThanEqual(uvec2(most - least), uvec2((MAX_COMPUTE_EDGE + 16) * PIXEL)));
    size.y = area != 0 && has(sides, area < 0 ? 1 : 2) && is_small && size.x > 0 ? size.y : 0;

    // Edge i faces corner i. Its function is that corner's weight times the area, and not negative inside.
    ivec2 centre = first * PIXEL + PIXEL / 2;
    ivec3 xs = ivec3(a.x, b.x, c.x) - centre.x, ys = ivec3(a.y, b.y, c.y) - centre.y;
    ivec3 along_x = (ys.yzx - ys.zxy) * sign(area), along_y = (xs.zxy - xs.yzx) * sign(area);
    ivec3 origin = -(along_x * xs.yzx + along_y * ys.yzx);
    ivec3 bias = mix(ivec3(1), ivec3(0), greaterThan(2 * sign(along_x) + sign(along_y), ivec3(0)));
    precise vec2 slope = (depth.yz - depth.x) / float(abs(area));

    Triangle triangle;
    if (needs_triangle() && size.y > 0) {
        triangle = triangle_of(id, CLASS == CLASS_MASKED);
    }
    while (cursor.y < size.y && tie.at == NONE) {
        ivec3 at_corner = origin + (along_x * cursor.x + along_y * cursor.y) * PIXEL;
        uint left = covered(at_corner - bias, along_x * PIXEL, along_y * PIXEL, size - cursor.xy) & uint(cursor.z);
        while (left != 0 && tie.at == NONE) {
            ivec2 offset = offset_of(findLSB(left));
            ivec2 edges = at_corner.yz + (along_x.yz * offset.x + along_y.yz * offset.y) * PIXEL;
            uvec2 pixel = uvec2(first + cursor.xy + offset);
            precise float z = depth.x + (float(edges.x) * slope.x + float(edges.y) * slope.y);
            uvec2 mine = uvec2(id, floatBitsToUint(max(z, 1e-37)));
            left &= left - 1;
            if (CLASS == CLASS_OPAQUE || exists(triangle, pixel, mine.y)) {
                uint at = pixel.y * lens.size.x + pixel.x;
                count_overdraw(at);
                uvec2 met = write_sample(at, mine);
                tie = Tie(met.y == mine.y ? at : NONE, mine.y, id, met.x);
            }
        }
        cursor = left != 0 ? ivec3(cursor.xy, left) : next_block(cursor.xy, size.x);
    }
    return tie.at == NONE;
}

void main() {
    // A launch of several rows ends in spare workgroups, which must still reach the barrier.
    uint start = state.bin_starts[2 * CLASS], count = state.launches[LAUNCH_RASTER + CLASS].count;
    uint index = bins[start + min(WORKGROUP_INDEX, count - 1)];
    uvec2 entry = visible[index];
    Placed instance = placed[placed_of(entry)];
    Payload payload = payload_of(entry.y);
    uint sides = sides_of(instance, entry.y), triangle_count = WORKGROUP_INDEX < count ? payload.triangle_count : 0;

    for (uint vertex = gl_LocalInvocationIndex; vertex < payload.vertex_count; vertex += gl_WorkGroupSize.x) {
        vec4 projected = project(lens.pixel_from_view, view_from_local(instance, position_of(payload, vertex)));
        points[vertex] = ivec2(clamp(snapped(projected), -5e8, 5e8));
        depths[vertex] = projected.z / projected.w;
    }
    barrier();

    uint triangle = gl_LocalInvocationIndex;
    ivec3 cursor = FIRST_BLOCK;
    while (triangle < triangle_count) {
        Tie tie = Tie(NONE, 0, 0, 0);
        while (triangle < triangle_count && fill(payload, index << TRIANGLE_BITS | triangle, sides, cursor, tie)) {
            triangle += gl_WorkGroupSize.x;
            cursor = FIRST_BLOCK;
        }
        if (tie.at != NONE) {
            settle_tie(tie.at, tie.depth, tie.mine, tie.met);
        }
    }
}
