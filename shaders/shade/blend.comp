// Blends each pixel's shaded fragments over the opaque light, in the order of their depths.

#include "reads/fragments"
#include "reads/fragment_lists"
#include "writes/hdr"
#include "common/hdr.glsl"
#include "shade/pixels.glsl"

// Fragments that one walk along a list puts in order.
const int AT_ONCE = 4;

// A fragment's depth, and then its light, which settles a tie whatever the order of the list.
bool is_nearer(uvec3 one, uvec3 other) {
    return one.x != other.x ? one.x > other.x : one.y != other.y ? one.y > other.y : one.z > other.z;
}

void blend_pixel(uvec2 pixel) {
    uint first = fragment_lists[pixel.y * view.size.x + pixel.x].x;
    vec4 front = vec4(0);
    uvec3 last = uvec3(NONE);
    // From the front, so that it can stop where no more light comes through.
    while (first != 0 && last.x != 0 && abs(front.a) < 1023.0 / 1024) {
        uvec3 nearest[AT_ONCE] = {uvec3(0), uvec3(0), uvec3(0), uvec3(0)};
        for (uint link = first; link != 0; link = fragments[link - 1].next) {
            uvec3 key = uvec3(fragments[link - 1].depth, fragments[link - 1].words);
            key = key.x != 0 && is_nearer(last, key) ? key : uvec3(0);
            [[unroll]] for (int i = 0; i < AT_ONCE; i++) {
                uvec3 held = nearest[i];
                nearest[i] = is_nearer(key, held) ? key : held;
                key = is_nearer(key, held) ? held : key == held ? uvec3(0) : key;
            }
        }
        [[unroll]] for (int i = 0; i < AT_ONCE; i++) {
            front = nearest[i].x != 0 ? over(front, light_of(nearest[i].yz)) : front;
        }
        last = nearest[AT_ONCE - 1];
    }
    if (front != vec4(0)) {
        imageStore(hdr, ivec2(pixel), in_halves(over(front, imageLoad(hdr, ivec2(pixel)))));
    }
}

void main() {
    FOR_EACH_PIXEL(blend_pixel);
}
