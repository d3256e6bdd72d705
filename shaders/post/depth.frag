// Writes the opaque surfaces into the caller's depth image. They have been tested against it already.

#include "reads/visibility"
#include "reads/view"

void main() {
    uvec2 found = visibility[uint(gl_FragCoord.y) * view.size.x + uint(gl_FragCoord.x)];
    if (!is_surface(found)) {
        discard;
    }
    gl_FragDepth = clamp(view.target_depth.x + view.target_depth.y * uintBitsToFloat(found.y), 0, 1);
}
