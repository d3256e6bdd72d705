// Wipes what the first phase drew, when its cut has had to be thrown away.

#include "writes/layer"
#include "reads/lens"

layout(local_size_x = WORKGROUP) in;

void main() {
    if (INVOCATION_INDEX < lens.size.x * lens.size.y) {
        layer[INVOCATION_INDEX] = uvec2(0);
    }
}
