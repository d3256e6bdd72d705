// Draws impostors singly: a ray for each of the few pixels that each may cover.

#include "reads/far_instances"
#include "far/impostor.glsl"

void main() {
    if (INVOCATION_INDEX >= cull_counts.far_instance_count) {
        return;
    }
    uint member = far_instances[INVOCATION_INDEX], index = members[member];
    Cover cover = cover_of(bounds_in_view(blocks[member / BLOCK_INSTANCES].origin, instances[index].lower, instances[index].upper));
    if (cover.size.x * cover.size.y == 0) {
        return;
    }
    Target target = target_of(index);
    // The loop that finds the first sample is apart from the one that writes, as a software device would pay for
    // `enter` at every pixel.
    ivec2 pixel = cover.first;
    int left = cover.size.x * cover.size.y;
    for (; left > 0 && meet(target, ray_through(pixel)).y <= (COUNTS_OVERDRAW ? 0 : depth_at(pixel)); left--) {
        pixel = next_pixel(cover, pixel);
    }
    uint entry = left > 0 ? enter(index, 0, impostors[instances[index].mesh].clusters) : NONE;
    for (; left > 0 && entry != NONE; left--) {
        uvec2 met = meet(target, ray_through(pixel));
        if (met.x != 0) {
            count_overdraw(pixel);
            write_sample(pixel, entry + cluster_of(met.x), met);
        }
        pixel = next_pixel(cover, pixel);
    }
}
