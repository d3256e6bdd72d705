// Shades one layer of visibility samples into linear HDR: the opaque one, or a blended one over what is there.
// With TONE_MAPS the layer is the only one, and goes straight to the picture. With FRAGMENTS it shades the
// listed blended surfaces behind the nearest, each into its own entry.

#include "constant/is_opaque"
#include "constant/has_effects"
#include "reads/visibility"
#if defined(FRAGMENTS)
#include "parameter/fragment_room"
#include "reads/fragment_args"
#include "reads/fragment_lists"
#include "writes/fragments"
#elif defined(TONE_MAPS)
#include "writes/picture"
#else
#include "writes/hdr"
#endif
#include "common/hdr.glsl"
#ifndef FRAGMENTS
#include "shade/pixels.glsl"
#endif
#include "shade/material.glsl"
#include "shade/ground.glsl"
#include "shade/backdrop.glsl"
#include "shade/occlusion.glsl"

Triangle triangle;
Surface bare;
mat3 view_from_normal;
// How far the cluster may lie from the source.
float error;

void read_cluster_terms() {
    bare = bare_surface(triangle);
    view_from_normal = normal_matrix(triangle.instance);
    error = HAS_EFFECTS ? f32_at(cluster_record(triangle.entry.y), CLUSTER_SELF_DISTANCE) * triangle.instance.scale : 0;
}

#ifdef TILED
// The last sample, which is often of the same cluster or triangle as the next.
uint last_id = NONE;
Sections sections;

void read_sample(uint id) {
    if (id >> TRIANGLE_BITS != last_id >> TRIANGLE_BITS) {
        read_cluster(triangle, id);
        sections = sections_of(triangle.payload);
        read_cluster_terms();
    }
    if (id != last_id) {
        read_positions(triangle, id);
        read_attributes(triangle, sections, UV_SETS);
    }
    last_id = id;
}
#else
void read_sample(uint id) {
    triangle = triangle_of(id, UV_SETS);
    read_cluster_terms();
}
#endif

// How far the curve that a triangle's normals describe may lie over a point of it: as far as its corners' tangent planes do.
float bulge_at(vec3 weights) {
    vec3 normal = view_from_normal * (triangle.normals * weights);
    vec3 of_corners = vec3(0, dot(triangle.spans[1], view_from_normal * triangle.normals[1]), dot(triangle.spans[2], view_from_normal * triangle.normals[2]));
    return max(dot(of_corners, weights) - dot(triangle.spans * weights, normal), 0) * triangle.size / max(length(normal), 1e-20);
}

// The share of the main light that reaches a point of the triangle.
float main_light_at(vec3 point, float bulge, vec3 normal) {
    vec3 face = unit(cross(triangle.spans[1], triangle.spans[2]), normal);
    face = dot(face, normal) < 0 ? -face : face;
    // A facet that is just turned from the light would end its curve's shading in a step.
    point += normal * (dot(face, shading.light) < 0 ? bulge : 0);
    // Floats place a triangle only so well.
    float rounding = 2e-7 * (triangle.size + dot(abs(triangle.corner), vec3(1)));
    // With no shadows, a normal map may still turn a texel to the light.
    float turned_away = float(shadows.count == 0 && shading.mode != MODE_SHADOW);
    return dot(normal, shading.light) > 0 ? light_at(receiver_at(point, face, normal, error + rounding)) : turned_away;
}

// The colour of a mode that shows one term of the shading.
vec3 term_of(Surface surface, vec2 arriving) {
    float grey = shading.mode == MODE_SHADOW ? arriving.x : shading.mode == MODE_ROUGHNESS ? surface.roughness : min(arriving.y, surface.occlusion);
    return shading.mode == MODE_BASE_COLOUR ? surface.colour.rgb : linear_from_srgb(vec3(grey));
}

vec4 shade(uvec2 pixel, uvec2 found) {
    read_sample(found.x);
    Ray ray = ray_through(pixel);
    Weights weights = weights_at(triangle, ray);
    vec3 point = point_at(triangle, weights), to_eye = -normalize(ray.direction);
    float bulge = HAS_EFFECTS ? bulge_at(weights.at) : 0;
    bool is_back;
    Surface surface = surface_at(bare, triangle, view_from_normal, weights, to_eye, is_back);
    vec2 arriving = vec2(HAS_EFFECTS ? main_light_at(point, bulge, surface.normal) : 1, 1);
    bool is_water = HAS_TERRAIN && has(triangle.instance.flags, INSTANCE_TILE) && surface.roughness < 0.5;
    if (HAS_TERRAIN && has(triangle.instance.flags, INSTANCE_GRAINY)) {
        add_grain(surface, point, to_eye, is_water, has(triangle.instance.flags, INSTANCE_NEAR));
    }
    float haze = HAS_TERRAIN ? haze_over(point - view.eye, has(triangle.instance.flags, INSTANCE_TILE | INSTANCE_SCATTER)) : 0;
    // A tile's alpha is the share of its colour that daylight lights. The rest has its light baked in.
    float daylit = HAS_TERRAIN && has(triangle.instance.flags, INSTANCE_TILE) ? surface.colour.a : 1;
    apply_maps(surface, found.x, triangle, weights, is_back);
    surface.colour.a = IS_OPAQUE ? 1 : clamp(surface.colour.a, 0, 1);
    if (HAS_EFFECTS && IS_OPAQUE && !is_water) {
        arriving.y = openness_at(pixel, uintBitsToFloat(found.y));
    }
    vec4 light = lit(surface, to_eye, arriving, is_water ? 0.05 : 0.2);
    if (daylit < 1) {
        light.rgb = mix(surface.colour.rgb * baked_light(surface.normal, point, to_eye) * arriving.y, light.rgb, daylit);
        haze *= daylit;
    }
    if (HAS_TERRAIN) {
        light.rgb = mix(light.rgb, haze_along(-to_eye, haze) * light.a, haze);
    }
    light = has(surface.flags, MATERIAL_UNLIT) ? vec4(surface.colour.rgb, -1) * surface.colour.a : vec4(light.rgb * shading.exposure, light.a);
    if (HAS_EFFECTS && shading.mode >= MODE_SHADOW) {
        light = mix(displayed(light), vec4(term_of(surface, arriving), -1) * surface.colour.a, shading.opacity);
    }
#if !defined(TONE_MAPS) && !defined(FRAGMENTS)
    if (!IS_OPAQUE) {
        light = over(light, imageLoad(hdr, ivec2(pixel)));
    }
#endif
    return light;
}

// The backdrop, under the shadow that a floor there would take.
vec4 behind_all(uvec2 pixel) {
    const float DARKNESS = 0.6;
    vec4 backdrop = backdrop_at(pixel);
    if (!HAS_EFFECTS || shadows.has_floor == 0) {
        return backdrop;
    }
    Ray ray = ray_through(pixel);
    float steps = (shadows.floor - ray.origin.y) / ray.direction.y;
    bool is_seen = steps > 0 && ray.direction.y < 0 && shading.light.y > 0;
    float hidden = is_seen ? DARKNESS * (1 - light_at(receiver_at(ray.origin + ray.direction * steps, vec3(0, 1, 0), vec3(0, 1, 0), 0))) : 0;
    return vec4(backdrop.rgb * (1 - hidden), backdrop.a == 0 ? -hidden : backdrop.a);
}

#ifdef FRAGMENTS
layout(local_size_x = WORKGROUP) in;

void main() {
    if (INVOCATION_INDEX >= min(fragment_args.count, FRAGMENT_ROOM)) {
        return;
    }
    uint at = fragments[INVOCATION_INDEX].words.y;
    uvec2 found = uvec2(fragments[INVOCATION_INDEX].words.x, fragments[INVOCATION_INDEX].depth);
    if (found == visibility[at] || found.y < fragment_lists[at].y) {
        fragments[INVOCATION_INDEX].depth = 0;
    } else {
        fragments[INVOCATION_INDEX].words = halves_of(shade(uvec2(at % view.size.x, at / view.size.x), found));
    }
}
#else
void shade_pixel(uvec2 pixel) {
    uvec2 found = visibility[pixel.y * view.size.x + pixel.x];
#ifdef TONE_MAPS
    if (is_surface(found)) {
        imageStore(picture, ivec2(pixel), encoded(in_halves(shade(pixel, found))));
    } else if (found.y != 0) {
        imageStore(picture, ivec2(pixel), vec4(0));
    }
#else
    if (IS_OPAQUE || is_surface(found)) {
        // Any other sample that has a depth is the caller's, whose colour must show through.
        vec4 light = is_surface(found) ? shade(pixel, found) : found.y == 0 ? behind_all(pixel) : vec4(0);
        imageStore(hdr, ivec2(pixel), in_halves(light));
    }
#endif
}

#ifdef TONE_MAPS
void paint_floor(uvec2 pixel) {
    imageStore(picture, ivec2(pixel), encoded(in_halves(behind_all(pixel))));
}
#endif

void main() {
#ifdef TONE_MAPS
    // A loop of its own, which lavapipe skips when there is no floor.
    if (HAS_EFFECTS && shadows.has_floor != 0) {
        FOR_EACH_PIXEL(paint_floor);
    }
#endif
    FOR_EACH_PIXEL(shade_pixel);
}
#endif
