// Shades one layer of visibility samples into linear HDR: the opaque one, or a blended one over what is there.
// With TONE_MAPS the layer is the only one, and goes straight to the picture. With FRAGMENTS it shades the
// listed blended surfaces behind the nearest, each into its own entry.

#include "constant/is_opaque"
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

Triangle triangle;
Surface bare;
mat3 view_from_normal;

#ifdef TILED
// The last sample, which is often of the same cluster or triangle as the next.
uint last_id = NONE;
Sections sections;

void read_sample(uint id) {
    if (id >> TRIANGLE_BITS != last_id >> TRIANGLE_BITS) {
        read_cluster(triangle, id);
        sections = sections_of(triangle.payload);
        bare = bare_surface(triangle);
        view_from_normal = normal_matrix(triangle.instance);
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
    bare = bare_surface(triangle);
    view_from_normal = normal_matrix(triangle.instance);
}
#endif

vec4 shade(uvec2 pixel, uvec2 found) {
    read_sample(found.x);
    Ray ray = ray_through(pixel);
    Weights weights = weights_at(triangle, ray);
    vec3 point = point_at(triangle, weights), to_eye = -normalize(ray.direction);
    bool is_back;
    Surface surface = surface_at(bare, triangle, view_from_normal, weights, to_eye, is_back);
    if (HAS_TERRAIN && has(triangle.instance.flags, INSTANCE_GRAINY)) {
        add_grain(surface, point, to_eye);
    }
    float haze = HAS_TERRAIN ? haze_over(point - view.eye, has(triangle.instance.flags, INSTANCE_TILE | INSTANCE_SCATTER)) : 0;
    apply_maps(surface, found.x, triangle, weights, is_back);
    surface.colour.a = IS_OPAQUE ? 1 : clamp(surface.colour.a, 0, 1);
    vec4 light = lit(surface, to_eye);
    if (HAS_TERRAIN) {
        light.rgb = mix(light.rgb, sky_along(-to_eye, 0) * light.a, haze);
    }
    light = has(surface.flags, MATERIAL_UNLIT) ? vec4(surface.colour.rgb, -1) * surface.colour.a : vec4(light.rgb * shading.exposure, light.a);
#if !defined(TONE_MAPS) && !defined(FRAGMENTS)
    if (!IS_OPAQUE) {
        light = over(light, imageLoad(hdr, ivec2(pixel)));
    }
#endif
    return light;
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
void main() {
    FOR_EACH_PIXEL(pixel) {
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
            vec4 light = is_surface(found) ? shade(pixel, found) : found.y == 0 ? backdrop_at(pixel) : vec4(0);
            imageStore(hdr, ivec2(pixel), in_halves(light));
        }
#endif
    }
}
#endif
