// A material at one pixel of a triangle.

#define SAMPLES_DATA
#include "constant/has_textures"
#include "reads/materials"
#include "common/texture.glsl"
#include "shade/surface.glsl"

const uint BASE_COLOUR = 0, METALLIC_ROUGHNESS = 1, NORMAL = 2, OCCLUSION = 3, EMISSIVE = 4;

vec3 unit(vec3 vector, vec3 otherwise) {
    float square = dot(vector, vector);
    return square > 1e-30 ? vector * inversesqrt(square) : otherwise;
}

// Takes normals to view space, keeping the side that they point to even through a mirror.
mat3 normal_matrix(VisibleInstance instance) {
    mat3 m = instance.linear * (1 / instance.scale);
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * (has(instance.flags, INSTANCE_MIRRORED) ? -1 : 1);
}

// The tangent frame comes from how position and coordinates change across the picture, so mirrors need no special care.
mat3 tangent_frame(vec3 normal, mat3 spans, Weights weights, mat3x2 uv) {
    vec3 along_x = spans * weights.along_x, along_y = spans * weights.along_y;
    vec2 x = uv[1], y = uv[2];
    float scale = sign(x.x * y.y - x.y * y.x) / max(max(length(x), length(y)), 1e-20);
    vec3 along_u = (along_x * y.y - along_y * x.y) * scale, along_v = (along_y * x.x - along_x * y.x) * scale;
    vec3 tangent = unit(along_u - normal * dot(normal, along_u), vec3(0)), bitangent = cross(normal, tangent);
    // A normal map's green points up its image, against v.
    bitangent *= dot(bitangent, along_v) > 0 ? -1 : 1;
    return mat3(tangent, bitangent, normal);
}

// The same, or the frame that the map was baked in, if the file gave that. It reads the triangle again, so that nothing
// need be kept for it.
mat3 frame_at(uint id, vec3 normal, bool is_back, mat3 spans, Weights weights, mat3x2 uv) {
    uvec2 entry = visible_clusters[id >> TRIANGLE_BITS];
    vec4 given = tangent_at(entry.y, low_bits(id, TRIANGLE_BITS), weights.at);
    if (given.xyz == vec3(0)) {
        return tangent_frame(normal, spans, weights, uv);
    }
    vec3 along = visible_instances[instance_of(entry)].linear * (given.xyz / visible_instances[instance_of(entry)].scale);
    vec3 tangent = unit(along - normal * dot(normal, along), vec3(0));
    bool is_mirrored = has(visible_instances[instance_of(entry)].flags, INSTANCE_MIRRORED) != (given.w < 0);
    return mat3(tangent, cross(normal, tangent) * (is_mirrored != is_back ? -1 : 1), normal);
}

vec3 bent_normal(mat3 frame, vec4 texel, uint material, bool is_back) {
    vec3 bend = (texel.xyz * 2 - 1) * vec3(vec2(materials[material].normal_scale * (is_back ? -1 : 1)), 1);
    return unit(frame * bend, frame[2]);
}

// An instance's material before its textures and vertex colours.
Surface bare_surface(Triangle triangle) {
    uint material = triangle.material;
    vec4 tint = unpackUnorm4x8(triangle.instance.colour);
    tint.rgb = triangle.instance.colour == NONE ? tint.rgb : linear_from_srgb(tint.rgb);
    return Surface(materials[material].base_colour * tint, materials[material].emissive, vec3(0), materials[material].metallic,
                   materials[material].roughness, 1, materials[material].flags);
}

void apply_maps(inout Surface surface, uint id, Triangle triangle, Weights weights, bool is_back) {
    // An older lavapipe runs a loop's body once even when it has no turns, so this must be a branch on the constant.
    if (!HAS_TEXTURES) {
        return;
    }
    // Loops over the maps that are present keep just two copies of the filter in the shader.
    uint present = surface.flags >> MATERIAL_MAPS_SHIFT, colours = 1 << BASE_COLOUR | 1 << EMISSIVE;
    uint left = present & colours;
    if (left != 0) do {
        vec4 value = filtered(map_at(findLSB(left), triangle, weights), true, ANISOTROPY);
        surface.colour *= findLSB(left) == BASE_COLOUR ? value : vec4(1);
        surface.emissive *= findLSB(left) == EMISSIVE ? value.rgb : vec3(1);
        left &= left - 1;
    } while (left != 0);
    if (!HAS_DATA_MAPS) {
        return;
    }
    Map map = Map(0, uvec2(0), mat3x2(0));
    vec4 value = vec4(0);
    // The normal map comes last.
    left = present & ~colours;
    if (left != 0) do {
        uint role = findLSB(left == 1 << NORMAL ? left : left & ~(1 << NORMAL));
        left ^= 1 << role;
        map = map_at(role, triangle, weights);
        value = filtered(map, false, ANISOTROPY);
        if (role == METALLIC_ROUGHNESS) {
            surface.roughness *= value.g;
            surface.metallic *= value.b;
        } else if (role == OCCLUSION) {
            surface.occlusion = mix(1, value.r, materials[triangle.material].occlusion_strength);
        }
    } while (left != 0);
    if (HAS_NORMAL_MAPS && has(surface.flags, 1 << MATERIAL_MAPS_SHIFT + NORMAL)) {
        surface.normal = bent_normal(frame_at(id, surface.normal, is_back, triangle.spans, weights, map.uv), value, triangle.material, is_back);
    }
}

// A material before its maps. The normal points to the side that is seen.
Surface surface_at(Surface surface, Triangle triangle, mat3 view_from_normal, Weights weights, vec3 to_eye, out bool is_back) {
    vec3 face = cross(triangle.spans[1], triangle.spans[2]) * (has(triangle.instance.flags, INSTANCE_MIRRORED) ? -1 : 1);
    vec3 smooth_normal = view_from_normal * (triangle.normals * weights.at);
    surface.normal = unit(dot(smooth_normal, smooth_normal) > 1e-30 ? smooth_normal : face, to_eye);
    if (has(triangle.payload.flags, HAS_COLOURS)) {
        vec4 tint = colour_at(triangle, weights);
        surface.colour *= vec4(linear_from_srgb(tint.rgb), tint.a);
    }
    is_back = has(surface.flags, MATERIAL_TWO_SIDED) && dot(face, to_eye) < 0;
    surface.normal *= is_back ? -1 : 1;
    return surface;
}
