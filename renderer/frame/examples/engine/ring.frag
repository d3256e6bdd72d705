#version 460
// Stripes, lit from above the eye.

layout(location = 0) in vec3 normal;
layout(location = 1) in float along;

layout(location = 0) out vec4 colour;

void main() {
    vec3 paint = fract(along * 12) < 0.5 ? vec3(0.9, 0.25, 0.03) : vec3(0.9);
    colour = vec4(paint * (0.1 + 0.9 * max(dot(normalize(normal), vec3(0, 0.6, 0.8)), 0)), 1);
}
