// The test that decides every cut. The CPU reference makes the same operations in the same order.

#include "reads/cut"
#include "common/space.glsl"
#include "common/words.glsl"

// An error, and the sphere that it is projected from, in view space.
struct Lod {
    float error;
    float radius;
    vec3 offset;
};

Lod lod_of(VisibleInstance instance, vec4 sphere, float error) {
    precise Lod lod = Lod(min(error, 1e30) * instance.scale, sphere.w * instance.scale, view_from_local(instance, sphere.xyz) - cut.lod_eye);
    return lod;
}

Lod lod_at(VisibleInstance instance, Words record, uint sphere_offset, uint error_offset, uint distance_offset) {
    float error = f32_at(record, has(cut.flags, VIEW_BY_DISTANCE) ? distance_offset : error_offset);
    return lod_of(instance, sphere_at(record, sphere_offset), error);
}

Lod self_lod(VisibleInstance instance, Words cluster) {
    return lod_at(instance, cluster, CLUSTER_SELF_SPHERE, CLUSTER_SELF_ERROR, CLUSTER_SELF_DISTANCE);
}

// Whether an error projects over the threshold, with no division or square root. `lod_scale` is focal length over threshold.
bool is_too_coarse(Lod lod, float lod_scale) {
    precise float range = min(lod.error * lod_scale, 1e18);
    precise float outer = range + lod.radius;
    precise float square = outer * outer;
    return has(cut.flags, VIEW_LOD_ORTHOGRAPHIC) ? range > 1 : outer > 0 && square > exact_dot(lod.offset, lod.offset);
}

// The same error in pixels, for ranking requests and for overlays. From inside its sphere it is large but finite.
float in_pixels(Lod lod) {
    float range = has(cut.flags, VIEW_LOD_ORTHOGRAPHIC) ? 1 : length(lod.offset) - lod.radius;
    float size = min(lod.error, 1e20) * cut.lod_focal;
    return size / max(range, max(size * 1e-6, 1e-30));
}
