// Builds two mips of the pyramid, from the mip before them or from the visibility buffer. A texel holds the farthest
// depth of the pixels under it; sizes round up, so that no pixel is left out.

#include "writes/pyramid"
#include "reads/layer"
#include "reads/view"
#include "reads/lens"

layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 0) const bool FROM_PIXELS = false;

// The finer of the two mips.
#define MIP push.parameters.x

uvec2 size_at(uint shift) {
    return ((lens.size - 1) >> shift) + 1;
}

float source(uvec2 texel) {
    uvec2 size = size_at(MIP);
    texel = min(texel, size - 1);
    uint index = texel.y * size.x + texel.x;
    return FROM_PIXELS ? uintBitsToFloat(layer[index].y) : pyramid[view.mip_offsets[MIP - 1] + index];
}

void store(uint mip, uvec2 texel, float depth) {
    uvec2 size = size_at(mip + 1);
    if (all(lessThan(texel, size))) {
        pyramid[view.mip_offsets[mip] + texel.y * size.x + texel.x] = depth;
    }
}

void main() {
    float farthest = 1;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uvec2 texel = 2 * gl_GlobalInvocationID.xy + uvec2(i & 1, i >> 1), corner = 2 * texel;
        float depth = min(min(source(corner), source(corner + uvec2(1, 0))), min(source(corner + uvec2(0, 1)), source(corner + 1)));
        store(MIP, texel, depth);
        farthest = min(farthest, depth);
    }
    store(MIP + 1, gl_GlobalInvocationID.xy, farthest);
}
