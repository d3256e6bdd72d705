// Paints the backdrop for the tiles that shading skips. It runs only when that changes; each frame starts from a copy.

#include "writes/picture"
#include "common/hdr.glsl"
#include "shade/backdrop.glsl"

layout(local_size_x = TILE) in;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy * uvec2(1, TILE);
    for (uint end = min(pixel.y + TILE, view.size.y); pixel.x < view.size.x && pixel.y < end; pixel.y++) {
        imageStore(picture, ivec2(pixel), encoded(in_halves(backdrop_at(pixel))));
    }
}
