// Builds several mips of the HZB, from the mip before them or from the visibility buffer. A texel holds the farthest
// depth of the pixels under it; sizes round up, so that no pixel is left out.

#include "constant/from_pixels"
#include "parameter/mip"
#include "writes/hzb"
#include "reads/visibility"
#include "reads/cut"
#include "reads/view"

// An invocation builds two mips. On a GPU its workgroup then builds four more, which spares two barriers.
#ifdef SOFTWARE
layout(local_size_x = 8, local_size_y = 8) in;
#else
layout(local_size_x = 16, local_size_y = 16) in;
shared float reduced[16][16];
#endif

uvec2 size_at(uint shift) {
    return ((view.size - 1) >> shift) + 1;
}

float source(uvec2 texel) {
    uvec2 size = size_at(MIP);
    texel = min(texel, size - 1);
    uint index = texel.y * size.x + texel.x;
    return FROM_PIXELS ? uintBitsToFloat(visibility[index].y) : hzb[cut.mip_offsets[MIP - 1] + index];
}

void store(uint mip, uvec2 texel, float depth) {
    uvec2 size = size_at(mip + 1);
    if (mip < cut.mip_count && all(lessThan(texel, size))) {
        hzb[cut.mip_offsets[mip] + texel.y * size.x + texel.x] = depth;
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
#ifndef SOFTWARE
    uvec2 at = gl_LocalInvocationID.xy;
    reduced[at.y][at.x] = farthest;
    [[unroll]] for (uint level = 1; level <= 4; level++) {
        barrier();
        uint apart = 1u << (level - 1);
        if (low_bits(at.x | at.y, level) == 0) {
            farthest = min(min(farthest, reduced[at.y][at.x + apart]), min(reduced[at.y + apart][at.x], reduced[at.y + apart][at.x + apart]));
            reduced[at.y][at.x] = farthest;
            store(MIP + 1 + level, gl_GlobalInvocationID.xy >> level, farthest);
        }
    }
#endif
}
