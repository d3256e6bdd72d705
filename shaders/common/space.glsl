// Arithmetic that must round alike in every shader and in the CPU reference: no fused or reordered operations.

float exact_dot(vec3 a, vec3 b) {
    precise float sum = (a.x * b.x + a.y * b.y) + a.z * b.z;
    return sum;
}

vec3 view_from_local(VisibleInstance instance, vec3 point) {
    precise vec3 moved = ((instance.linear[0] * point.x + instance.linear[1] * point.y) + instance.linear[2] * point.z) + instance.position;
    return moved;
}

vec4 project(mat4 pixel_from_view, vec3 point) {
    precise vec4 projected = ((pixel_from_view[0] * point.x + pixel_from_view[1] * point.y) + pixel_from_view[2] * point.z) + pixel_from_view[3];
    return projected;
}

vec3 difference(Split a, Split b) {
    precise vec3 apart = ((a.high - b.high) + (a.middle - b.middle)) + (a.low - b.low);
    return apart;
}

// Where an instance's origin lies in view space. For a tile the eye is first put on the tile's grid, which makes the
// difference exact, so that a vertex that two tiles share comes out with the same bits in both.
vec3 origin_in_view(Instance instance, Split eye) {
    float step = instance.grid_step, steps = step > 0 ? uintBitsToFloat(0x7F000000u - floatBitsToUint(step)) : 0;
    precise vec3 high = floor(eye.high * steps) * step;
    precise vec3 rest = floor((((eye.high - high) + eye.middle) + eye.low) * steps + 0.5) * step;
    precise vec3 on_grid = (((instance.position.high - high) + instance.position.middle) + instance.position.low) - rest;
    return step > 0 ? on_grid : difference(instance.position, eye);
}

// How far the corner of a box that lies farthest along a plane's normal is on its positive side.
float farthest_corner(VisibleInstance instance, Box box, vec4 plane) {
    vec3 normal = vec3(exact_dot(instance.linear[0], plane.xyz), exact_dot(instance.linear[1], plane.xyz), exact_dot(instance.linear[2], plane.xyz));
    vec3 corner = mix(box.lower, box.upper, greaterThan(normal, vec3(0)));
    precise float height = exact_dot(normal, corner) + (exact_dot(plane.xyz, instance.position) + plane.w);
    return height;
}

// The `INSTANCE_` bits that do not depend on the view.
uint instance_flags(Instance instance) {
    return instance.flags | (determinant(instance.linear * (1 / instance.scale)) < 0 ? INSTANCE_MIRRORED : 0);
}

uint first_material_of(Object object, Mesh mesh) {
    return object.first_material != NONE ? object.first_material : mesh.first_material;
}

uint instance_of(uvec2 entry) {
    return low_bits(entry.x, INSTANCE_BITS);
}
