// The compute rasteriser: a workgroup for each cluster, which transforms each vertex once and then shares out the
// triangles. It covers the same pixels as the graphics pipeline, by the same top-left rule.

#include "constant/workgroup_size"
#include "raster/bin.glsl"
#include "raster/fragment.glsl"
#ifdef SOFTWARE
// This binds it by descriptor, through which lavapipe's atomics are quicker. The barrier that it costs is free there.
#include "writes/visibility"
#endif

layout(local_size_x_id = WORKGROUP_SIZE_ID) in;

shared ivec2 points[MAX_CLUSTER_VERTICES];
shared float depths[MAX_CLUSTER_VERTICES];

// A triangle, ready to be scanned. Edge i faces corner i. Its function is that corner's weight times the area.
struct Scan {
    // The pixels whose centres lie in its box; none if it is not drawn.
    ivec2 first;
    ivec2 size;
    // The edge functions at the first of them, which are not negative inside, and what a pixel along x and y adds.
    ivec3 edges;
    ivec3 along_x;
    ivec3 along_y;
    // What the top-left rule took from the last two.
    ivec2 bias;
    // The first corner's depth, and what each of those two adds.
    vec3 depth;
    bool is_clockwise;
};

uint side_of(Scan scan, Triangle triangle) {
    return scan.is_clockwise == has(triangle.instance.flags, INSTANCE_MIRRORED) ? FRONT : BACK;
}

vec2 depth_slopes(vec3 depth, int area) {
    precise vec2 slopes = (depth.yz - depth.x) / float(abs(area));
    return slopes;
}

// In `sides`, bit 0 draws the triangles that run counter-clockwise in the picture, and bit 1 the others.
Scan scan_of(Payload payload, uint triangle, uint sides, vec2 yielding) {
    uvec3 corners = corners_of(payload, triangle);
    ivec2 a = points[corners.x], b = points[corners.y], c = points[corners.z];
    vec3 depth = vec3(depths[corners.x], depths[corners.y], depths[corners.z]);

    ivec2 least = min(a, min(b, c)), most = max(a, max(b, c));
    ivec2 first = max((least + PIXEL / 2 - 1) >> SUBPIXEL_BITS, 0);
    ivec2 size = max(min((most - PIXEL / 2) >> SUBPIXEL_BITS, ivec2(view.size) - 1) - first + 1, 0);
    // The picture's y runs down, so this is positive for a triangle that runs clockwise.
    int area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    // Only a container that lies about its longest edge gets past the limit.
    bool is_small = all(lessThanEqual(uvec2(most - least), uvec2((MAX_COMPUTE_EDGE + 16) * PIXEL)));
    size.y = area != 0 && has(sides, area < 0 ? 1 : 2) && is_small && size.x > 0 ? size.y : 0;

    ivec2 centre = first * PIXEL + PIXEL / 2;
    ivec3 xs = ivec3(a.x, b.x, c.x) - centre.x, ys = ivec3(a.y, b.y, c.y) - centre.y;
    ivec3 along_x = (ys.yzx - ys.zxy) * sign(area), along_y = (xs.zxy - xs.yzx) * sign(area);
    ivec3 bias = mix(ivec3(1), ivec3(0), greaterThan(2 * sign(along_x) + sign(along_y), ivec3(0)));
    ivec3 edges = -(along_x * xs.yzx + along_y * ys.yzx) - bias;
    vec2 slopes = depth_slopes(depth, area);
    if (yielding.x > 0) {
        depth.x = receded(depth.x, (abs(dot(slopes, along_x.yz)) + abs(dot(slopes, along_y.yz))) * PIXEL, yielding);
    }
    return Scan(first, size, edges, along_x * PIXEL, along_y * PIXEL, bias.yz, vec3(depth.x, slopes), area > 0);
}

// The depth of a sample, from a scan's `depth` and the weights of its last two corners.
uint depth_bits(vec3 depth, ivec2 weights) {
    precise float z = depth.x + (float(weights.x) * depth.y + float(weights.y) * depth.z);
    return floatBitsToUint(max(z, 1e-37));
}

#ifdef SOFTWARE
#include "raster/scan_blocks.glsl"
#else
#include "raster/scan_rows.glsl"
#endif

void main() {
    // Spare workgroups must still reach the barrier.
    uint index = 0, sides = 0;
    vec2 yielding = vec2(0);
    Payload payload;
    payload.triangle_count = 0;
    if (WORKGROUP_INDEX < bin_length()) {
        index = binned(WORKGROUP_INDEX);
        uvec2 entry = visible_clusters[index];
        VisibleInstance instance = visible_instances[instance_of(entry)];
        payload = payload_of(entry.y);
        uint flags = materials[instance.mesh.first_material + u16_at(cluster_record(entry.y), CLUSTER_MATERIAL)].flags;
        sides = has(flags, view.casts != 0 ? MATERIAL_BACK_CASTS : MATERIAL_TWO_SIDED) ? 3 : has(instance.flags, INSTANCE_MIRRORED) ? 2 : 1;
        sides = winds() && has(instance.flags, INSTANCE_CAPPED) ? 3 : sides;
        yielding = yielding_of(instance, entry.y);
        uint vertex = gl_LocalInvocationIndex;
        if (vertex < payload.vertex_count) do {
            vec4 projected = projected_vertex(instance, payload, vertex);
            points[vertex] = ivec2(clamp(snapped(projected), -5e8, 5e8));
            depths[vertex] = projected.z / projected.w;
            vertex += gl_WorkGroupSize.x;
        } while (vertex < payload.vertex_count);
    }
    barrier();
    draw_triangles(payload, index << TRIANGLE_BITS, sides, yielding);
}
