// Lays a mode's colours over one layer that has just been shaded.

#include "constant/is_opaque"
#include "reads/visibility"
#include "writes/hdr"
#include "shade/pixels.glsl"
#include "shade/overlay.glsl"

// Enough light and shade to keep the shape readable.
vec4 relief(vec3 colour, vec3 normal, Ray ray) {
    return vec4(colour * (0.55 + 0.3 * abs(dot(normal, normalize(ray.direction))) + 0.15 * dot(normal, shading.light)), 1);
}

// The modes that show a triangle's place in the picture.
vec4 overlay_of_triangle(uvec2 pixel, uint id) {
    Triangle triangle = shape_of(id);
    Ray ray = ray_through(pixel);
    Weights weights = weights_at(triangle, ray);
    if (shading.mode == MODE_WIREFRAME) {
        return vec4(0.05, 0.06, 0.08, 1 - smoothstep(0.2, 0.9, distance_to_edge(weights)));
    }
    vec3 face = unit(cross(triangle.spans[1], triangle.spans[2]), vec3(0));
    return relief(heat((log2(area_of(weights)) + 2) / -12 + 1), faceforward(face, ray.direction, face), ray);
}

vec3 normal_at(uvec2 pixel, uint id) {
    Triangle triangle = triangle_of(id, UV_SETS);
    Ray ray = ray_through(pixel);
    Weights weights = weights_at(triangle, ray);
    bool is_back;
    vec3 normal = surface_at(bare_surface(triangle), triangle, normal_matrix(triangle.instance), weights, -normalize(ray.direction), is_back).normal;
    if (HAS_NORMAL_MAPS && materials[triangle.material].maps[NORMAL].word != NONE) {
        Map map = map_at(NORMAL, triangle, weights);
        mat3 frame = frame_at(id, normal, is_back, triangle.spans, weights, map.uv);
        normal = bent_normal(frame, filtered(map, false, ANISOTROPY), triangle.material, is_back);
    }
    return normal;
}

// The modes that show the coordinates of a material's first map, or with none the first set, and the mip drawn of it.
vec4 overlay_of_texture(uvec2 pixel, uint id) {
    Triangle triangle = triangle_of(id, 2);
    Ray ray = ray_through(pixel);
    Weights weights = weights_at(triangle, ray);
    vec3 face = unit(cross(triangle.spans[1], triangle.spans[2]), vec3(0)), colour = GREY;
    uint present = materials[triangle.material].flags >> MATERIAL_MAPS_SHIFT;
    vec2 at = triangle.uvs[0] * weights.at;
    if (HAS_TEXTURES && present != 0) {
        Map map = map_at(findLSB(present), triangle, weights);
        filtered(map, true, ANISOTROPY);
        colour = heat(float(mip_drawn) / 8);
        at = map.uv[0];
    }
    if (shading.mode == MODE_UV && has(triangle.payload.flags, HAS_UV0 | HAS_UV1)) {
        return vec4(fract(at), fract((floor(at.x * 16) + floor(at.y * 16)) / 2), 1);
    }
    return relief(shading.mode == MODE_UV ? GREY : colour, faceforward(face, ray.direction, face), ray);
}

// In sRGB, with how much it covers.
vec4 overlay_of_surface(uvec2 pixel, uvec2 found) {
    if (shading.mode == MODE_WIREFRAME || shading.mode == MODE_TRIANGLE_SIZE) {
        return overlay_of_triangle(pixel, found.x);
    }
    if (shading.mode == MODE_UV || shading.mode == MODE_TEXTURE_MIP) {
        return overlay_of_texture(pixel, found.x);
    }
    if (shading.mode == MODE_DEPTH || shading.mode == MODE_OVERDRAW) {
        return vec4(shading.mode == MODE_DEPTH ? depth_grey(uintBitsToFloat(found.y)) : overdraw_colour(pixel), 1);
    }
    vec3 colour = shading.mode == MODE_NORMALS ? vec3(0) : colour_of_cluster(found.x), normal = normal_at(pixel, found.x);
    return shading.mode == MODE_NORMALS ? vec4(normal / 2 + 0.5, 1) : relief(colour, normal, ray_through(pixel));
}

void overlay_pixel(uvec2 pixel) {
    uvec2 found = visibility[pixel.y * view.size.x + pixel.x];
    bool covers_all = shading.mode == MODE_HZB || shading.mode == MODE_HORIZON;
    if (is_surface(found) || (IS_OPAQUE && covers_all)) {
        vec4 colour = covers_all ? overlay_of_picture(pixel) : overlay_of_surface(pixel, found);
        float cover = colour.a * shading.opacity;
        if (cover > 0) {
            imageStore(hdr, ivec2(pixel), in_halves(mix(displayed(imageLoad(hdr, ivec2(pixel))), vec4(linear_from_srgb(colour.rgb), -1), cover)));
        }
    }
}

void main() {
    FOR_EACH_PIXEL(overlay_pixel);
}
