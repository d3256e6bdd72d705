// Tests a block of pixels against a triangle at once, with no branch, so that the rasteriser visits only covered ones.

layout(constant_id = 5) const int BLOCK_WIDTH = 1;
layout(constant_id = 6) const int BLOCK_HEIGHT = 1;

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
