// Shades one layer of visibility samples: the opaque one, or a blended one over what is there.

#include "writes/shaded"
#include "reads/layer"
#include "shade/tile.glsl"
#include "shade/material.glsl"
#include "shade/ground.glsl"
#ifdef OVERLAY
#include "shade/overlay.glsl"
#define COVERS_ALL (IS_OPAQUE && (look.mode == MODE_HZB || look.mode == MODE_HORIZON))
#else
#define COVERS_ALL false
#endif

layout(constant_id = 0) const bool IS_OPAQUE = true;

// What was read for the last sample, which is often of the same cluster or triangle as the next.
uint last_id = NONE;
Triangle triangle;
Surface bare;
mat3 view_from_normal;

vec3 shade(uvec2 pixel, uvec2 found, vec3 behind) {
    if (found.x >> TRIANGLE_BITS != last_id >> TRIANGLE_BITS) {
        read_cluster(triangle, found.x);
        bare = bare_surface(triangle.material);
        view_from_normal = normal_matrix(triangle.instance);
    }
    if (found.x != last_id) {
        read_corners(triangle, found.x, HAS_TEXTURES);
    }
    last_id = found.x;
    Ray ray = ray_through(pixel);
    Weights weights = weights_at(triangle, ray);
    vec3 point = point_at(triangle, weights), to_eye = -normalize(ray.direction);
    Surface surface = surface_at(bare, triangle, view_from_normal, weights, to_eye);
    surface.colour.a = IS_OPAQUE ? 1 : clamp(surface.colour.a, 0, 1);
    if (HAS_TERRAIN && has(triangle.instance.flags, PLACED_GRAINY)) {
        add_grain(surface, point, to_eye);
    }
    vec4 light = lit(surface, to_eye);
    if (HAS_TERRAIN) {
        light.rgb = mix(light.rgb, sky_along(-to_eye, 0) * light.a, haze_over(point - lens.eye, has(triangle.instance.flags, PLACED_TILE | PLACED_SCATTER)));
    }
    light = has(surface.flags, MATERIAL_UNLIT) ? vec4(surface.colour.rgb, 1) * surface.colour.a
                                               : vec4(tone_mapped(light.rgb / max(light.a, 1e-4)) * light.a, light.a);
    vec3 colour = light.rgb + behind * (1 - light.a);
#ifdef OVERLAY
    vec4 over = overlay(pixel, found, triangle, weights, surface.normal, to_eye);
    colour = mix(colour, linear_from_srgb(over.rgb), over.a * look.opacity);
#endif
    return colour;
}

void main() {
    uvec2 pixel;
    for (uint rows = find_pixels(pixel); rows > 0; rows--, pixel.y++) {
        uint at = pixel.y * lens.size.x + pixel.x;
        uvec2 found = layer[at];
        vec3 colour = IS_OPAQUE && !COVERS_ALL ? vec3(0) : linear_from_srgb(unpackUnorm4x8(shaded[at]).rgb);
        if (found.y != 0 && found.x != NONE) {
            colour = shade(pixel, found, colour);
        }
#ifdef OVERLAY
        if (look.mode == MODE_HZB) {
            colour = mix(colour, linear_from_srgb(pyramid_colour(pixel)), look.opacity);
        }
        if (look.mode == MODE_HORIZON) {
            colour = mix(colour, linear_from_srgb(RED), horizon_cover(pixel) * look.opacity);
        }
#endif
        if (COVERS_ALL || found.y != 0) {
            shaded[at] = encoded(colour);
        }
    }
}
