// Decodes what a cluster's vertices have beside their positions.

#include "common/parts.glsl"

// Where each section of a payload starts, in words. Each has a header that gives its size, so they are found in order.
struct Sections {
    uint normals;
    uint normal_header;
    uvec2 uvs;
    uint colours;
};

uvec2 normal_widths(uint header) {
    return (uvec2(header) >> uvec2(24, 28)) & 0xFu;
}

uint skip_uvs(Payload payload, uint at, uint flag) {
    if (has(payload.flags, flag)) {
        uint widths = payload.words.at[at + 2];
        at += 3 + words_for(payload.vertex_count * ((widths & 0xFFu) + (widths >> 8 & 0xFFu)));
    }
    return at;
}

Sections sections_of(Payload payload) {
    Sections sections;
    sections.normals = sections.uvs[0] = triangles_start(payload) + words_for(payload.triangle_count * 24);
    sections.normal_header = 0;
    if (has(payload.flags, HAS_NORMALS)) {
        sections.normal_header = payload.words.at[sections.normals];
        uvec2 widths = normal_widths(sections.normal_header);
        sections.uvs[0] += 1 + words_for(payload.vertex_count * (widths.x + widths.y));
    }
    sections.uvs[1] = skip_uvs(payload, sections.uvs[0], HAS_UV0);
    sections.colours = skip_uvs(payload, sections.uvs[1], HAS_UV1);
    return sections;
}

// Normals at three corners, as columns; zero without any.
mat3 normals_of(Payload payload, Sections sections, uvec3 corners) {
    mat3 normals = mat3(0);
    if (has(payload.flags, HAS_NORMALS)) {
        uvec2 widths = normal_widths(sections.normal_header), base = (uvec2(sections.normal_header) >> uvec2(0, 12)) & 0xFFFu;
        [[unroll]] for (int i = 0; i < 3; i++) {
            uint bits = bits_at(payload, (sections.normals + 1) * 32 + corners[i] * (widths.x + widths.y));
            uvec2 code = base + (uvec2(bits, bits >> widths.x) & ((uvec2(1) << widths) - 1));
            vec2 folded = vec2(ivec2(code) - ((1 << (NORMAL_BITS - 1)) - 1));
            float z = float((1 << (NORMAL_BITS - 1)) - 1) - abs(folded.x) - abs(folded.y);
            folded += mix(vec2(min(z, 0)), vec2(-min(z, 0)), lessThan(folded, vec2(0)));
            normals[i] = normalize(vec3(folded, z));
        }
    }
    return normals;
}

// The set of texture coordinates at word `at`, at three corners, as columns; zero if `flag` is not set.
mat3x2 uvs_of(Payload payload, uint at, uint flag, uvec3 corners) {
    mat3x2 uvs = mat3x2(0);
    if (has(payload.flags, flag)) {
        ivec2 base = ivec2(payload.words.at[at], payload.words.at[at + 1]);
        uvec3 header = (uvec3(payload.words.at[at + 2]) >> uvec3(0, 8, 16)) & 0xFFu;
        [[unroll]] for (int i = 0; i < 3; i++) {
            uint bit = (at + 3) * 32 + corners[i] * (header.x + header.y);
            uvec2 steps = uvec2(bits_at(payload, bit), bits_at(payload, bit + header.x)) & ((uvec2(1) << header.xy) - 1);
            uvs[i] = vec2(base + ivec2(steps)) * uintBitsToFloat(header.z << 23);
        }
    }
    return uvs;
}

// Colours at three corners, packed as stored; white without any.
uvec3 colours_of(Payload payload, Sections sections, uvec3 corners) {
    uvec3 colours = uvec3(NONE), at = sections.colours + corners;
    if (has(payload.flags, HAS_COLOURS)) {
        colours = uvec3(payload.words.at[at.x], payload.words.at[at.y], payload.words.at[at.z]);
    }
    return colours;
}

// glTF's tangent at a point of a triangle; zero without any. Only parts follow them.
vec4 tangent_at(uint reference, uint triangle, vec3 weights) {
    Words record = cluster_record(reference);
    vec4 tangent = vec4(0);
    if (has(u8_at(record, CLUSTER_EXTRAS), HAS_TANGENTS)) {
        Payload payload = payload_of(reference);
        uvec3 at = parts_start(reference, parts_header(reference)) - payload.vertex_count + corners_of(payload, triangle);
        [[unroll]] for (int i = 0; i < 3; i++) {
            tangent += unpackSnorm4x8(payload.words.at[at[i]]) * weights[i];
        }
    }
    return tangent;
}
