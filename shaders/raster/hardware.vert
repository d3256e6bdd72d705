// The graphics pipeline's vertices, where there are no mesh shaders. `indices.comp` says what an index means.

#include "parameter/first_unindexed"
#include "parameter/guard_band"
#include "raster/bin.glsl"
#include "raster/snap.glsl"

layout(location = 0) flat out uint id;
layout(location = 1) flat out vec2 yielding;
invariant gl_Position;

void main() {
    // The clusters that the index buffer has no room for are instances of a draw of three vertices for each triangle.
    bool is_indexed = FIRST_UNINDEXED == NONE;
    uint code = gl_VertexIndex, nth = is_indexed ? code >> INDEX_BITS : FIRST_UNINDEXED + gl_InstanceIndex;
    uint triangle = is_indexed ? low_bits(code, TRIANGLE_BITS) : code / 3, index = binned(nth);
    uvec2 entry = visible_clusters[index];
    Payload payload = payload_of(entry.y);
    VisibleInstance instance = visible_instances[instance_of(entry)];
    uint vertex = low_bits(code, INDEX_BITS - 1);
    if (!is_indexed || has(code, INDEX_OF_TRIANGLE)) {
        vertex = triangle < payload.triangle_count ? front_facing_corners(instance.flags, payload, triangle)[is_indexed ? 0 : code % 3] : 0;
    }
    id = index << TRIANGLE_BITS | triangle;
    yielding = yielding_of(instance, entry.y);
    gl_Position = clip_position(instance, payload, vertex, GUARD_BAND);
}
