// Rebuilds a triangle from a visibility sample, and finds a pixel on it.

#include "reads/visible_instances"
#include "reads/visible_clusters"
#include "common/space.glsl"
#include "common/attributes.glsl"
#include "common/ray.glsl"

struct Triangle {
    uvec2 entry;
    VisibleInstance instance;
    uint material;
    Payload payload;
    uvec3 corners;
    // The first corner, in view space.
    vec3 corner;
    // From there to each corner, as columns, over `size`: products of these neither overflow nor vanish at any scale.
    mat3 spans;
    float size;
    // Each has a column for each corner. Normals are in the mesh's space.
    mat3 normals;
    mat3x2 uvs[2];
    uvec3 colours;
};

// Reads what all the triangles of a cluster share.
void read_cluster(inout Triangle triangle, uint id) {
    triangle.entry = visible_clusters[id >> TRIANGLE_BITS];
    triangle.instance = visible_instances[instance_of(triangle.entry)];
    triangle.material = triangle.instance.mesh.first_material + u16_at(cluster_record(triangle.entry.y), CLUSTER_MATERIAL);
    triangle.payload = payload_of(triangle.entry.y);
}

void read_positions(inout Triangle triangle, uint id) {
    Payload payload = triangle.payload;
    uvec3 corners = triangle.corners = corners_of(payload, low_bits(id, TRIANGLE_BITS));
    vec3 first = position_of(payload, corners.x);
    vec3 one = position_of(payload, corners.y) - first, other = position_of(payload, corners.z) - first;
    triangle.corner = triangle.instance.linear * first + triangle.instance.position;
    triangle.size = dot(abs(one) + abs(other), vec3(triangle.instance.scale)) + 1e-37;
    triangle.spans = mat3(vec3(0), triangle.instance.linear * one, triangle.instance.linear * other) * (1 / triangle.size);
}

void read_attributes(inout Triangle triangle, Sections sections, uint uv_sets) {
    Payload payload = triangle.payload;
    triangle.normals = normals_of(payload, sections, triangle.corners);
    triangle.uvs[0] = uv_sets > 0 ? uvs_of(payload, sections.uvs[0], HAS_UV0, triangle.corners) : mat3x2(0);
    triangle.uvs[1] = uv_sets > 1 ? uvs_of(payload, sections.uvs[1], HAS_UV1, triangle.corners) : mat3x2(0);
    triangle.colours = colours_of(payload, sections, triangle.corners);
}

// A triangle without its attributes. A kernel that reads those as late as it can needs fewer registers.
Triangle shape_of(uint id) {
    Triangle triangle;
    read_cluster(triangle, id);
    read_positions(triangle, id);
    return triangle;
}

Triangle triangle_of(uint id, uint uv_sets) {
    Triangle triangle = shape_of(id);
    read_attributes(triangle, sections_of(triangle.payload), uv_sets);
    return triangle;
}

// The weights of a triangle's corners at a pixel's centre, and their exact derivatives along the picture's x and y.
struct Weights {
    vec3 at;
    vec3 along_x;
    vec3 along_y;
};

// The weights times their sum. They are linear in each of `offset`, a ray's origin from the first corner, and `direction`.
vec3 raw_weights(mat3 spans, vec3 offset, vec3 direction, float sum) {
    vec3 moment = cross(offset, direction);
    vec2 others = vec2(-dot(spans[2], moment), dot(spans[1], moment));
    return vec3(sum - others.x - others.y, others);
}

vec3 weights_along(Triangle triangle, Ray ray, Ray step, vec3 at, float sum) {
    float gain = dot(cross(triangle.spans[1], triangle.spans[2]), step.direction);
    vec3 by_turn = raw_weights(triangle.spans, (ray.origin - triangle.corner) * (1 / triangle.size), step.direction, gain);
    return (by_turn + raw_weights(triangle.spans, step.origin * (1 / triangle.size), ray.direction, 0) - at * gain) * (1 / sum);
}

Weights weights_at(Triangle triangle, Ray ray) {
    float sum = dot(cross(triangle.spans[1], triangle.spans[2]), ray.direction);
    // Snapping can put the centre of a covered pixel just outside the triangle, which is far outside a sliver.
    vec3 at = max(raw_weights(triangle.spans, (ray.origin - triangle.corner) * (1 / triangle.size), ray.direction, sum) * (sum < 0 ? -1 : 1), 1e-30);
    at *= 1 / (at.x + at.y + at.z);
    sum = abs(sum) < 1e-12 ? 1e30 : sum;
    return Weights(at, weights_along(triangle, ray, ray_step(vec2(1, 0)), at, sum), weights_along(triangle, ray, ray_step(vec2(0, 1)), at, sum));
}

vec3 point_at(Triangle triangle, Weights weights) {
    return triangle.corner + triangle.spans * weights.at * triangle.size;
}

// The vertex colour, with red, green and blue in sRGB.
vec4 colour_at(Triangle triangle, Weights weights) {
    uvec3 colours = triangle.colours;
    return mat3x4(unpackUnorm4x8(colours.x), unpackUnorm4x8(colours.y), unpackUnorm4x8(colours.z)) * weights.at;
}
