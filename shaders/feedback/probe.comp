// Answers questions about a finished frame, by making the cut's own tests again and keeping their numbers.

#define KEEPS_OCCLUSION

#include "parameter/item_count"
#include "writes/answers"
#include "reads/questions"
#include "reads/cut_counts"
#include "reads/blocks"
#include "reads/instances"
#include "reads/objects"
#include "reads/meshes"
#include "reads/history"
#include "cull/backface.glsl"
#include "cull/frustum.glsl"
#include "cull/occlusion.glsl"
#include "far/rule.glsl"
#include "cut/lod.glsl"

layout(local_size_x = WORKGROUP) in;

#define answer answers[INVOCATION_INDEX]

Occlusion test_occlusion(mat3 linear, vec3 position, Box box) {
    kept_occlusion = Occlusion(0, NONE, 0, 0);
    bool hidden = has(cut.flags, CULL_OCCLUSION) && is_hidden(linear, position, box, PHASE_LATE);
    kept_occlusion.hidden = uint(hidden && cut_counts.phase <= PHASE_LATE);
    return kept_occlusion;
}

void main() {
    if (INVOCATION_INDEX >= ITEM_COUNT) {
        return;
    }
    Question question = questions[INVOCATION_INDEX];
    Instance whole = instances[question.instance];
    Object object = objects[whole.object];
    Box bounds = bounds_in_view(blocks[question.block].origin, whole.lower, whole.upper), box = Box(question.lower, question.upper);
    VisibleInstance instance = VisibleInstance(whole.linear, origin_in_view(whole, cut.eye), whole.scale, whole.flags, 0, meshes[whole.mesh],
                             question.instance, whole.object, whole.colour, whole.parts, bounds.lower, bounds.upper);
    answer.culls = cluster_culls(object);
    answer.own_culls = instance_culls(object);
    answer.masked = uint(is_masked(object, whole.object));
    answer.far = uint(is_far(whole, bounds, history[question.instance]));
    answer.range = range_of(bounds);
    answer.in_range = uint(is_in_range(object, bounds, history[question.instance]));
    answer.outside = uint(bounds_are_outside(bounds, answer.own_culls, preload_of(object)));
    answer.own_occlusion = test_occlusion(mat3(1), vec3(0), bounds);

    answer.sphere_clearance = sphere_clearance(instance, question.sphere);
    answer.box_clearance = box_clearance(instance, box);
    vec3 centre = view_from_local(instance, question.sphere.xyz);
    for (int i = 0; i < 5; i++) {
        answer.own_heights[i] = bounds_height(bounds, answer.own_culls, cut.planes[i]);
        answer.sphere_heights[i] = exact_dot(cut.planes[i].xyz, centre) + cut.planes[i].w;
        answer.box_heights[i] = farthest_corner(instance, box, cut.planes[i]);
    }
    answer.facing = facing(instance, unpackSnorm4x8(question.cone), box);
    answer.faces_away = uint(faces_away(instance, question.cone, box));
    answer.occlusion = test_occlusion(instance.linear, instance.position, box);
    Lod lod = lod_of(instance, question.sphere, question.error);
    answer.error_px = in_pixels(lod);
    answer.too_coarse = uint(is_too_coarse(lod, cut.lod_scales[cut_counts.phase]));
}
