// Paints the caps over the opaque layer: hatched, with a dark rim, and brighter as they face the eye.

#include "reads/windings"
#include "writes/hdr"
#include "common/srgb.glsl"
#include "common/caps.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

const vec3 FILL = vec3(0.86, 0.42, 0.33);

bool is_cap(ivec2 pixel) {
    uvec2 within = uvec2(clamp(pixel, ivec2(0), ivec2(view.size) - 1));
    return is_inside(windings[within.y * view.size.x + within.x].x);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(uvec2(pixel), view.size)) || !is_cap(pixel)) {
        return;
    }
    Ray ray = ray_through(uvec2(pixel));
    vec3 normal = -entry_of(ray).plane.xyz;
    float light = 0.72 + 0.2 * dot(normal, view.basis[2]) + 0.12 * dot(normal, view.basis * vec3(-0.6, 0.8, 0));
    bool is_within = is_cap(pixel + ivec2(1, 0)) && is_cap(pixel - ivec2(1, 0)) && is_cap(pixel + ivec2(0, 1)) && is_cap(pixel - ivec2(0, 1));
    uint period = max(view.size.y / 72, 8);
    float ink = !is_within ? 0.6 : uint(pixel.x + pixel.y) % period < period / 8 ? 0.86 : 1;
    imageStore(hdr, pixel, vec4(linear_from_srgb(FILL * light * ink), -1));
}
