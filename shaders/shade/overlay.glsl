// The colours of the modes. Their meanings are those that `Mode` gives.

#include "reads/instances"
#include "reads/overdraw"
#include "reads/pyramid"
#include "reads/slot_times"
#include "shade/material.glsl"
#include "cut/lod.glsl"

const vec3 BLUE = vec3(0.20, 0.45, 0.95), ORANGE = vec3(1.0, 0.60, 0.15), RED = vec3(0.92, 0.18, 0.16);
const vec3 PURPLE = vec3(0.68, 0.32, 0.90), GREEN = vec3(0.30, 0.80, 0.30), GREY = vec3(0.72);

vec3 any_colour(uint seed) {
    vec3 random = unpackUnorm4x8(scramble(seed + 1)).rgb;
    vec3 hue = clamp(abs(fract(random.r + vec3(0, 2, 1) / 3) * 6 - 3) - 1, 0, 1);
    return mix(vec3(1), hue, 0.45 + 0.4 * random.g) * (0.7 + 0.3 * random.b);
}

// Blue, cyan, green, yellow, red.
vec3 heat(float part) {
    float at = clamp(part, 0, 1) * 4;
    vec3 cool = mix(mix(BLUE, vec3(0.15, 0.80, 0.85), clamp(at, 0, 1)), GREEN, clamp(at - 1, 0, 1));
    return mix(mix(cool, vec3(0.98, 0.85, 0.20), clamp(at - 2, 0, 1)), RED, clamp(at - 3, 0, 1));
}

vec3 depth_grey(float depth) {
    float range = lens.orthographic != 0 ? (1 - depth) * look.depth_scale : look.depth_scale / max(depth, 1e-30);
    return vec3(depth > 0 ? clamp((look.back - range) / (look.back - look.front), 0, 1) : 0);
}

vec3 pyramid_colour(uvec2 pixel) {
    uint shift = look.mip + 1;
    return depth_grey(pyramid[view.mip_offsets[look.mip] + (pixel.y >> shift) * (((lens.size.x - 1) >> shift) + 1) + (pixel.x >> shift)]);
}

// A line along the horizon, and a faint wash over what is under it.
float horizon_cover(uvec2 pixel) {
    vec3 ray = lens.basis * vec3((vec2(pixel) + 0.5 - vec2(lens.size) / 2) * vec2(1, -1) / lens.focal, -1);
    uint bin = min(uint((atan(ray.z, ray.x) / (2 * PI) + 0.5) * HORIZON_BINS), HORIZON_BINS - 1);
    float below_px = (max(look.horizon[bin / 4][bin % 4], -1e6) * length(ray.xz) - ray.y) * lens.focal;
    return below_px < 0 ? 0 : below_px < 2 ? 1 : 0.06;
}

uint group_of(uint cluster) {
    uint group = reference_to(outer_of(cluster), 0), last = group + u16_at(page_in(outer_of(cluster)), HEADER_GROUP_COUNT) - 1;
    while (group < last && index_of(cluster) - u16_at(group_record(group), GROUP_FIRST_CLUSTER) >= u16_at(group_record(group), GROUP_CLUSTER_COUNT)) {
        group++;
    }
    return group;
}

// The overlay in sRGB, and how much it covers.
vec4 overlay(uvec2 pixel, uvec2 found, Triangle triangle, Weights weights, vec3 normal, vec3 to_eye) {
    uint tags = triangle.entry.x, cluster = triangle.entry.y, group = group_of(cluster), culled = tags >> TAG_CULLED_SHIFT;
    uint page = scramble(triangle.instance.mesh.first_page + u32_at(page_in(outer_of(cluster)), HEADER_ID));
    vec3 to_edges = weights.at * inversesqrt(weights.along_x * weights.along_x + weights.along_y * weights.along_y + 1e-20);
    float area = 0.5 / max(abs(weights.along_x.y * weights.along_y.z - weights.along_x.z * weights.along_y.y), 1e-20);

    bool is_tile = has(triangle.instance.flags, PLACED_TILE);
    uvec3 origin = floatBitsToUint(instances[triangle.instance.instance].position.high);
    float tile_shade = 0.7 + 0.3 * unpackUnorm4x8(scramble(origin.x + scramble(origin.z))).x;

    vec3 colour;
    switch (look.mode) {
    case MODE_WIREFRAME: return vec4(0.05, 0.06, 0.08, 1 - smoothstep(0.2, 0.9, min(to_edges.x, min(to_edges.y, to_edges.z))));
    case MODE_NORMALS: return vec4(normal / 2 + 0.5, 1);
    case MODE_DEPTH: return vec4(depth_grey(uintBitsToFloat(found.y)), 1);
    case MODE_OVERDRAW: return vec4(heat((float(overdraw[pixel.y * lens.size.x + pixel.x]) - 1) / 8), 1);
    case MODE_HZB: case MODE_HORIZON: return vec4(0);
    case MODE_TRIANGLES: colour = any_colour(page + (index_of(cluster) << TRIANGLE_BITS | low_bits(found.x, TRIANGLE_BITS))); break;
    case MODE_CLUSTERS: colour = any_colour(page + index_of(cluster)); break;
    case MODE_GROUPS: colour = any_colour(page + index_of(group)); break;
    case MODE_PAGES: colour = any_colour(page); break;
    case MODE_LEVEL: colour = heat(float(u16_at(group_record(group), GROUP_LEVEL)) / 12); break;
    case MODE_INSTANCES: colour = any_colour(triangle.instance.instance); break;
    case MODE_MATERIALS: colour = any_colour(triangle.material); break;
    case MODE_ERROR: colour = heat(in_pixels(self_lod(triangle.instance, cluster_record(cluster))) / (2 * max(look.threshold, 1e-3))); break;
    case MODE_TRIANGLE_SIZE: colour = heat((log2(area) + 2) / -12 + 1); break;
    case MODE_RASTERISER: colour = (tags & TAG_STAND_IN) == TAG_STAND_IN ? GREEN : has(tags, TAG_HARDWARE) ? ORANGE : BLUE; break;
    case MODE_PHASE: colour = has(tags, TAG_LATE) ? ORANGE : BLUE; break;
    case MODE_CLAMPED: colour = has(tags, TAG_CLAMPED) ? RED : GREY; break;
    case MODE_PAGE_AGE: colour = heat(1 - (look.now - slot_times[outer_of(cluster)]) / 10); break;
    case MODE_TILE_LEVEL: colour = is_tile ? heat(float(triangle.instance.flags >> PLACED_LEVEL_SHIFT) / 10) * tile_shade : GREY; break;
    case MODE_OWNERSHIP: colour = is_tile ? (has(triangle.instance.flags, PLACED_NEAR) ? ORANGE : BLUE) * tile_shade : GREY; break;
    default: colour = culled == CULLED_BY_HORIZON ? GREEN : culled == CULL_SPHERE ? RED : culled == CULL_BOX ? ORANGE : culled == CULL_BACKFACE ? PURPLE : culled == 0 ? GREY : BLUE;
    }
    // Enough light and shade to keep the shape readable.
    return vec4(colour * (0.55 + 0.3 * abs(dot(normal, to_eye)) + 0.15 * dot(normal, look.light)), 1);
}
