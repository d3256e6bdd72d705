// Blends the picture over the caller's colour image, or for one of floats, the light before its tone map.

#include "common/srgb.glsl"
#ifdef HDR
#include "reads/hdr"
#else
#include "constant/is_srgb"
#include "reads/picture"
#endif

layout(location = 0) out vec4 colour;

void main() {
#ifdef HDR
    colour = abs(imageLoad(hdr, ivec2(gl_FragCoord.xy)));
    colour.rgb /= max(colour.a, 1e-4);
#else
    colour = imageLoad(picture, ivec2(gl_FragCoord.xy));
    colour.rgb = min(colour.rgb / max(colour.a, 1e-4), 1);
    // The attachment encodes it again.
    colour.rgb = IS_SRGB ? linear_from_srgb(colour.rgb) : colour.rgb;
#endif
}
