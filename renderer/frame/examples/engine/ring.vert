#version 460
// A ring of radius 1 round the Y axis, made from the vertex's index alone.

layout(push_constant) uniform Pose {
    mat4 clip_from_ring;
    mat4 view_from_ring;
};

layout(location = 0) out vec3 normal;
layout(location = 1) out float along;

const ivec2 QUADS = ivec2(96, 16);
const ivec2 CORNERS[6] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};

void main() {
    int quad = gl_VertexIndex / 6;
    vec2 turns = vec2(ivec2(quad % QUADS.x, quad / QUADS.x) + CORNERS[gl_VertexIndex % 6]) / QUADS;
    vec2 angles = radians(360) * turns;
    vec3 middle = vec3(cos(angles.x), 0, sin(angles.x));
    vec3 outward = middle * cos(angles.y) + vec3(0, sin(angles.y), 0);
    gl_Position = clip_from_ring * vec4(middle + 0.07 * outward, 1);
    normal = mat3(view_from_ring) * outward;
    along = turns.x;
}
