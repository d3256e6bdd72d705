// The ray through a pixel's centre, in view space, and the section planes that it may pass.

#include "reads/view"

// A step of one along it is a step of one in depth.
struct Ray {
    vec3 origin;
    vec3 direction;
};

// What a ray gains when it moves this many pixels.
Ray ray_step(vec2 pixels) {
    vec3 across = mat2x3(view.basis) * (pixels * vec2(1, -1) / view.focal);
    return view.orthographic != 0 ? Ray(across, vec3(0)) : Ray(vec3(0), across);
}

Ray ray_through(uvec2 pixel) {
    Ray ray = ray_step(vec2(ivec2(pixel)) + 0.5 - view.centre);
    return Ray(ray.origin + view.eye, ray.direction - view.basis[2]);
}

// A face that lies in a plane is kept, though rounding has moved it out by up to `slack`.
bool passes_sections(vec3 point, float slack) {
    bool is_kept = true;
    for (uint i = 0; i < view.section_count; i++) {
        is_kept = is_kept && dot(view.sections[i], vec4(point, 1)) >= -slack;
    }
    return is_kept;
}
