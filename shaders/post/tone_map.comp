// Turns linear HDR into sRGB bytes.

#include "reads/hdr"
#include "writes/picture"
#include "common/hdr.glsl"
#include "shade/pixels.glsl"

void tone_map_pixel(uvec2 pixel) {
    imageStore(picture, ivec2(pixel), encoded(imageLoad(hdr, ivec2(pixel))));
}

void main() {
    FOR_EACH_PIXEL(tone_map_pixel);
}
