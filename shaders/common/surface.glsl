// Rebuilds a triangle from a visibility sample, and finds a pixel on it.

#include "reads/placed"
#include "reads/visible"
#include "reads/lens"
#include "common/space.glsl"
#include "common/payload.glsl"

struct Triangle {
    uvec2 entry;
    Placed instance;
    uint material;
    Payload payload;
    // Each has a column for each corner. Positions are in view space, normals in the mesh's.
    mat3 positions;
    mat3 normals;
    mat3x2 uvs[2];
    mat3x4 colours;
};

// Reads what all the triangles of a cluster share.
void read_cluster(inout Triangle triangle, uint id) {
    triangle.entry = visible[id >> TRIANGLE_BITS];
    triangle.instance = placed[placed_of(triangle.entry)];
    triangle.material = triangle.instance.mesh.first_material + u16_at(cluster_record(triangle.entry.y), CLUSTER_MATERIAL);
    triangle.payload = payload_of(triangle.entry.y);
}

void read_corners(inout Triangle triangle, uint id, bool with_uvs) {
    Payload payload = triangle.payload;
    uvec3 corners = corners_of(payload, low_bits(id, TRIANGLE_BITS));
    [[unroll]] for (int i = 0; i < 3; i++) {
        triangle.positions[i] = view_from_local(triangle.instance, position_of(payload, corners[i]));
    }
    uint at = attributes_start(payload);
    triangle.normals = read_normals(payload, at, corners);
    if (with_uvs) {
        triangle.uvs[0] = read_uvs(payload, at, corners, HAS_UV0);
        triangle.uvs[1] = read_uvs(payload, at, corners, HAS_UV1);
    } else {
        triangle.uvs[0] = triangle.uvs[1] = mat3x2(0);
        at = skip_uvs(payload, skip_uvs(payload, at, HAS_UV0), HAS_UV1);
    }
    triangle.colours = read_colours(payload, at, corners);
}

Triangle triangle_of(uint id, bool with_uvs) {
    Triangle triangle;
    read_cluster(triangle, id);
    read_corners(triangle, id, with_uvs);
    return triangle;
}

// The weights of a triangle's corners at a pixel's centre, and their exact derivatives along the picture's x and y.
struct Weights {
    vec3 at;
    vec3 along_x;
    vec3 along_y;
};

Weights weights_at(Triangle triangle, uvec2 pixel) {
    mat3 corners;
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec4 projected = project(lens.pixel_from_view, triangle.positions[i]);
        corners[i] = vec3(projected.xy - (vec2(pixel) + 0.5) * projected.w, projected.w);
    }
    corners *= 1 / max(abs(corners[0].z), max(abs(corners[1].z), abs(corners[2].z)));
    mat3 edges = transpose(mat3(cross(corners[1], corners[2]), cross(corners[2], corners[0]), cross(corners[0], corners[1])));
    vec3 sums = vec3(1) * edges;
    if (abs(sums.z) < 1e-20) {
        return Weights(vec3(1.0 / 3), vec3(0), vec3(0));
    }
    // Snapping can put the centre of a covered pixel just outside the triangle, which is far outside a sliver.
    vec3 at = max(edges[2] / sums.z, 0);
    at /= at.x + at.y + at.z;
    return Weights(at, (edges[0] - at * sums.x) / sums.z, (edges[1] - at * sums.y) / sums.z);
}
