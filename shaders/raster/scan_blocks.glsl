// Scans triangles on lavapipe. It tests a block of pixels at once, with no branch, and visits only the covered ones.

const int BLOCK_WIDTH = 4, BLOCK_HEIGHT = 8;

// A cursor is the corner of a block in a triangle's box, then a bit for each of its pixels that is still to be looked at.
// As a struct, it sends glslang's search for what is `precise` round for ever.
const ivec3 FIRST_BLOCK = ivec3(0, 0, -1);

ivec3 next_block(ivec2 corner, int box_width) {
    corner.x += BLOCK_WIDTH;
    return ivec3(corner.x < box_width ? corner : ivec2(0, corner.y + BLOCK_HEIGHT), -1);
}

ivec2 offset_of(int bit) {
    return ivec2(bit & (BLOCK_WIDTH - 1), bit >> findLSB(BLOCK_WIDTH));
}

// A bit for each pixel, short of `room`, at which none of three edge functions is negative.
uint covered(ivec3 edges, ivec3 along_x, ivec3 along_y, ivec2 room) {
    uint bits = 0, columns = (1u << min(room.x, BLOCK_WIDTH)) - 1;
    [[unroll]] for (int y = 0; y < BLOCK_HEIGHT; y++, edges += along_y) {
        ivec3 here = edges;
        uint outside = 0;
        [[unroll]] for (int x = 0; x < BLOCK_WIDTH; x++, here += along_x) {
            outside |= uint(here.x | here.y | here.z) >> 31 << x;
        }
        bits |= y < room.y ? (~outside & columns) << y * BLOCK_WIDTH : 0;
    }
    return bits;
}

// A tie that is still to be settled. Ties are rare, and lavapipe pays for a branch even when no lane takes it, so the
// loops below stop for one rather than hold the code that settles it.
struct Tie {
    uint at;
    uint depth;
    uint mine;
    uint met;
};

// Goes on with a triangle from a place in its box; false if it stopped at a tie.
bool fill(Payload payload, uint id, uint sides, vec2 yielding, inout ivec3 cursor, inout Tie tie) {
    Scan scan = scan_of(payload, low_bits(id, TRIANGLE_BITS), sides, yielding);
    if (HAS_SECTIONS && scan.size.y > 0 && is_left_out(id)) {
        scan.size.y = 0;
    }
    Triangle triangle;
    if (needs_triangle() && scan.size.y > 0) {
        triangle = triangle_of(id, UV_SETS);
    }
    if (cursor.y < scan.size.y) do {
        ivec3 at_corner = scan.edges + scan.along_x * cursor.x + scan.along_y * cursor.y;
        uint left = covered(at_corner, scan.along_x, scan.along_y, scan.size - cursor.xy) & uint(cursor.z);
        if (left != 0) do {
            ivec2 offset = offset_of(findLSB(left));
            ivec2 weights = at_corner.yz + scan.bias + scan.along_x.yz * offset.x + scan.along_y.yz * offset.y;
            uvec2 pixel = uvec2(scan.first + cursor.xy + offset), mine = uvec2(id, depth_bits(scan.depth, weights));
            left &= left - 1;
            if (CLASS == CLASS_OPAQUE || exists(triangle, id, pixel, mine.y, side_of(scan, triangle))) {
                uint at = pixel.y * view.size.x + pixel.x;
                count_overdraw(at);
                uvec2 met = write_sample(at, mine);
                tie = Tie(is_tie(mine.y, met.y) ? at : NONE, mine.y, id, met.x);
            }
        } while (left != 0 && tie.at == NONE);
        cursor = left != 0 ? ivec3(cursor.xy, left) : next_block(cursor.xy, scan.size.x);
    } while (cursor.y < scan.size.y && tie.at == NONE);
    return tie.at == NONE;
}

void draw_triangles(Payload payload, uint first_id, uint sides, vec2 yielding) {
    uint triangle = gl_LocalInvocationIndex;
    ivec3 cursor = FIRST_BLOCK;
    if (triangle < payload.triangle_count) do {
        Tie tie = Tie(NONE, 0, 0, 0);
        do {
            bool is_done = fill(payload, first_id | triangle, sides, yielding, cursor, tie);
            triangle += is_done ? gl_WorkGroupSize.x : 0;
            cursor = is_done ? FIRST_BLOCK : cursor;
        } while (triangle < payload.triangle_count && tie.at == NONE);
        if (tie.at != NONE) {
            settle_tie(tie.at, tie.depth, tie.mine, tie.met);
        }
    } while (triangle < payload.triangle_count);
}
