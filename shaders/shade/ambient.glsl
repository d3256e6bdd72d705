// What the passes of ambient occlusion share. They work on one pixel of each square of four.

#include "reads/view"
#include "reads/shading"

#define AMBIENT_SIZE ivec2((view.size + 1) / 2)

uint packed_ambient(float depth, float openness) {
    return floatBitsToUint(depth) & ~0xFFu | uint(clamp(openness, 0, 1) * 255 + 0.5);
}

float ambient_depth(uint word) {
    return uintBitsToFloat(word & ~0xFFu);
}

float ambient_openness(uint word) {
    return float(word & 0xFFu) / 255;
}

uint ambient_index(ivec2 square) {
    square = clamp(square, ivec2(0), AMBIENT_SIZE - 1);
    return square.y * AMBIENT_SIZE.x + square.x;
}

// About a depth: what a difference from it is, in the widths that a pixel has there.
float pixels_per_depth(float depth) {
    return view.focal * (view.orthographic != 0 ? shading.depth_scale : 1 / depth);
}
