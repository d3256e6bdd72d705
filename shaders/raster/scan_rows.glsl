// Scans triangles on a GPU, an invocation for each.

void draw_sample(Triangle triangle, uint id, uvec2 pixel, uint depth, uint side) {
    uint at = pixel.y * view.size.x + pixel.x;
    if (!is_behind(at, depth) && (CLASS == CLASS_OPAQUE || exists(triangle, id, pixel, depth, side))) {
        count_overdraw(at);
        uvec2 met = write_sample(at, uvec2(id, depth));
        if (is_tie(depth, met.y)) {
            settle_tie(at, depth, id, met.x);
        }
    }
}

ivec3 edges_at(Scan scan, ivec2 offset) {
    return scan.edges + scan.along_x * offset.x + scan.along_y * offset.y;
}

ivec2 after(Scan scan, ivec2 offset) {
    return offset.x + 1 < scan.size.x ? ivec2(offset.x + 1, offset.y) : ivec2(0, offset.y + 1);
}

void draw_triangles(Payload payload, uint first_id, uint sides, vec2 yielding) {
    for (uint nth = gl_LocalInvocationIndex; nth < payload.triangle_count; nth += gl_WorkGroupSize.x) {
        if (HAS_SECTIONS && is_left_out(first_id | nth)) {
            continue;
        }
        Triangle triangle;
        if (needs_triangle()) {
            triangle = triangle_of(first_id | nth, UV_SETS);
        }
        Scan scan = scan_of(payload, nth, sides, yielding);
        for (ivec2 offset = ivec2(0); offset.y < scan.size.y; offset = after(scan, offset)) {
            // Each lane first finds its next covered pixel, so that the lanes wait for memory together.
            while (offset.y < scan.size.y && any(lessThan(edges_at(scan, offset), ivec3(0)))) {
                offset = after(scan, offset);
            }
            if (offset.y < scan.size.y) {
                uint depth = depth_bits(scan.depth, edges_at(scan, offset).yz + scan.bias);
                draw_sample(triangle, first_id | nth, uvec2(scan.first + offset), depth, side_of(scan, triangle));
            }
        }
    }
}
