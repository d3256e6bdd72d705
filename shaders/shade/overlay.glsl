// The colours of the modes. Their meanings are those that `Mode` gives.

#include "reads/shading"
#include "reads/instances"
#include "reads/overdraw?"
#include "reads/hzb?"
#include "reads/slot_times"
#include "shade/material.glsl"
#include "common/hdr.glsl"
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
    float range = view.orthographic != 0 ? (1 - depth) * shading.depth_scale : shading.depth_scale / max(depth, 1e-30);
    return vec3(depth > 0 ? clamp((shading.back - range) / (shading.back - shading.front), 0, 1) : 0);
}

vec3 hzb_colour(uvec2 pixel) {
    uint shift = shading.mip + 1;
    pixel = pixel * shading.cut_size / view.size;
    return depth_grey(hzb[cut.mip_offsets[shading.mip] + (pixel.y >> shift) * (((shading.cut_size.x - 1) >> shift) + 1) + (pixel.x >> shift)]);
}

// A line along the horizon, and a faint wash over what is under it.
float horizon_cover(uvec2 pixel) {
    vec3 ray = view.basis * vec3((vec2(pixel) + 0.5 - vec2(view.size) / 2) * vec2(1, -1) / view.focal, -1);
    uint bin = min(uint((atan(ray.z, ray.x) / (2 * PI) + 0.5) * HORIZON_BINS), HORIZON_BINS - 1);
    float below_px = (max(shading.horizon[bin / 4][bin % 4], -1e6) * length(ray.xz) - ray.y) * view.focal;
    return below_px < 0 ? 0 : below_px < 2 ? 1 : 0.06;
}

uint group_of(uint cluster) {
    uint group = reference_to(outer_of(cluster), 0), last = group + u16_at(page_in(outer_of(cluster)), HEADER_GROUP_COUNT) - 1;
    while (group < last && index_of(cluster) - u16_at(group_record(group), GROUP_FIRST_CLUSTER) >= u16_at(group_record(group), GROUP_CLUSTER_COUNT)) {
        group++;
    }
    return group;
}

// In pixels.
float distance_to_edge(Weights weights) {
    vec3 to_edges = weights.at * inversesqrt(weights.along_x * weights.along_x + weights.along_y * weights.along_y + 1e-20);
    return min(to_edges.x, min(to_edges.y, to_edges.z));
}

// Of a triangle, in pixels.
float area_of(Weights weights) {
    return 0.5 / max(abs(weights.along_x.y * weights.along_y.z - weights.along_x.z * weights.along_y.y), 1e-20);
}

vec3 overdraw_colour(uvec2 pixel) {
    return heat((float(overdraw[pixel.y * view.size.x + pixel.x]) - 1) / 8);
}

vec3 colour_of_cluster(uint id) {
    uvec2 entry = visible_clusters[id >> TRIANGLE_BITS];
    uint tags = entry.x, cluster = entry.y, culled = tags >> TAG_CULLED_SHIFT, place = instance_of(entry);
    uint flags = visible_instances[place].flags, instance = visible_instances[place].instance;
    uint page = scramble(visible_instances[place].mesh.first_page + u32_at(page_in(outer_of(cluster)), HEADER_ID));
    uvec3 origin = floatBitsToUint(instances[instance].position.high);
    float tile_shade = 0.7 + 0.3 * unpackUnorm4x8(scramble(origin.x + scramble(origin.z))).x;
    bool is_tile = has(flags, INSTANCE_TILE);
    uint group = group_of(cluster);

    switch (shading.mode) {
    case MODE_TRIANGLES: return any_colour(page + (index_of(cluster) << TRIANGLE_BITS | low_bits(id, TRIANGLE_BITS)));
    case MODE_CLUSTERS: return any_colour(page + index_of(cluster));
    case MODE_GROUPS: return any_colour(page + index_of(group));
    case MODE_PAGES: return any_colour(page);
    case MODE_LEVEL: return heat(float(u16_at(group_record(group), GROUP_LEVEL)) / 12);
    case MODE_INSTANCES: return any_colour(instance + scramble(part_of(cluster, low_bits(id, TRIANGLE_BITS))) - scramble(NONE));
    case MODE_MATERIALS: return any_colour(visible_instances[place].mesh.first_material + u16_at(cluster_record(cluster), CLUSTER_MATERIAL));
    case MODE_ERROR: return heat(in_pixels(self_lod(visible_instances[place], cluster_record(cluster))) / (2 * max(shading.threshold, 1e-3)));
    case MODE_RASTERISER: return (tags & TAG_IMPOSTOR) == TAG_IMPOSTOR ? GREEN : has(tags, TAG_HARDWARE) ? ORANGE : BLUE;
    case MODE_PHASE: return has(tags, TAG_LATE) ? ORANGE : BLUE;
    case MODE_CLAMPED: return has(tags, TAG_CLAMPED) ? RED : GREY;
    case MODE_PAGE_AGE: return heat(1 - (shading.now - slot_times[outer_of(cluster)]) / 10);
    case MODE_TILE_LEVEL: return is_tile ? heat(float(flags >> INSTANCE_LEVEL_SHIFT) / 10) * tile_shade : GREY;
    case MODE_OWNERSHIP: return is_tile ? (has(flags, INSTANCE_NEAR) ? ORANGE : BLUE) * tile_shade : GREY;
    default: return culled == CULLED_BY_HORIZON ? GREEN : culled == CULL_SPHERE ? RED : culled == CULL_BOX ? ORANGE : culled == CULL_BACKFACE ? PURPLE : culled == 0 ? GREY : BLUE;
    }
}

// The modes that cover the backdrop too: in sRGB, with how much they cover.
vec4 overlay_of_picture(uvec2 pixel) {
    return shading.mode == MODE_HZB ? vec4(hzb_colour(pixel), 1) : vec4(RED, horizon_cover(pixel));
}
