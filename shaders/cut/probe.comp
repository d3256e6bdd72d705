// Answers questions about a finished frame, by making the cut's own tests again and keeping their numbers.

#define KEEPS_OCCLUSION

#include "writes/answers"
#include "reads/questions"
#include "reads/state"
#include "reads/blocks"
#include "reads/instances"
#include "reads/objects"
#include "reads/meshes"
#include "reads/memory"
#include "cull/backface.glsl"
#include "cull/frustum.glsl"
#include "cull/occlusion.glsl"
#include "far/rule.glsl"
#include "cut/lod.glsl"

layout(local_size_x = WORKGROUP) in;

#define QUESTION_COUNT push.parameters.x

Occlusion test_occlusion(mat3 linear, vec3 position, Box box) {
    kept_occlusion = Occlusion(0, NONE, 0, 0);
    bool hidden = has(view.flags, CULL_OCCLUSION) && is_hidden(linear, position, box, STAGE_LATE);
    kept_occlusion.hidden = uint(hidden && state.stage <= STAGE_LATE);
    return kept_occlusion;
}

void main() {
    if (INVOCATION_INDEX >= QUESTION_COUNT) {
        return;
    }
    Question question = questions[INVOCATION_INDEX];
    Instance whole = instances[question.instance];
    Object object = objects[whole.object];
    Box bounds = bounds_in_view(blocks[question.block].origin, whole.lower, whole.upper), box = Box(question.lower, question.upper);
    Placed instance = Placed(whole.linear, origin_in_view(whole, view.eye), whole.scale, 0, 0, meshes[whole.mesh],
                             question.instance, whole.object, bounds.lower, bounds.upper);
    Answer answer;
    answer.culls = cluster_culls(object);
    answer.own_culls = instance_culls(object);
    answer.masked = uint(is_masked(object, whole.object));
    answer.far = uint(is_far(whole, bounds, memory[question.instance]));
    answer.range = range_of(bounds);
    answer.in_range = uint(is_in_range(object, bounds, memory[question.instance]));
    answer.outside = uint(bounds_are_outside(bounds, answer.own_culls, preload_of(object)));
    answer.own_occlusion = test_occlusion(mat3(1), vec3(0), bounds);

    answer.sphere_clearance = sphere_clearance(instance, question.sphere);
    answer.box_clearance = box_clearance(instance, box);
    vec3 centre = view_from_local(instance, question.sphere.xyz);
    for (int i = 0; i < 5; i++) {
        answer.own_heights[i] = bounds_height(bounds, answer.own_culls, view.planes[i]);
        answer.sphere_heights[i] = exact_dot(view.planes[i].xyz, centre) + view.planes[i].w;
        answer.box_heights[i] = farthest_corner(instance, box, view.planes[i]);
    }
    answer.facing = facing(instance, unpackSnorm4x8(question.cone), box);
    answer.faces_away = uint(faces_away(instance, question.cone, box));
    answer.occlusion = test_occlusion(instance.linear, instance.position, box);
    Lod lod = lod_of(instance, question.sphere, question.error);
    answer.error_px = in_pixels(lod);
    answer.too_coarse = uint(is_too_coarse(lod, view.reach[state.stage]));
    answers[INVOCATION_INDEX] = answer;
}
