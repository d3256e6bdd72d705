// Empties the set of claimed groups, for a cut that starts from nothing.

#include "writes/claims"
#include "reads/view"

layout(local_size_x = WORKGROUP) in;

void main() {
    if (INVOCATION_INDEX < view.claim_count) {
        claims[INVOCATION_INDEX] = uvec2(NONE);
    }
}
