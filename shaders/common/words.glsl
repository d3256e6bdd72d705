// Reads the container's records from memory, by byte offset.

layout(buffer_reference, buffer_reference_align = 4, scalar) readonly buffer Words {
    uint at[];
};

// The memory `index` strides of `bytes` after an address, which may be more than 4 GiB on.
Words words_at(uvec2 address, uint index, uint bytes) {
    uvec2 offset;
    uint carry;
    umulExtended(index, bytes, offset.y, offset.x);
    address.x = uaddCarry(address.x, offset.x, carry);
    address.y += offset.y + carry;
    return Words(address);
}

uint u32_at(Words words, uint offset) {
    return words.at[offset / 4];
}

uint u16_at(Words words, uint offset) {
    return (u32_at(words, offset) >> (offset % 4 * 8)) & 0xFFFFu;
}

uint u8_at(Words words, uint offset) {
    return (u32_at(words, offset) >> (offset % 4 * 8)) & 0xFFu;
}

float f32_at(Words words, uint offset) {
    return uintBitsToFloat(u32_at(words, offset));
}

vec3 vec3_at(Words words, uint offset) {
    return vec3(f32_at(words, offset), f32_at(words, offset + 4), f32_at(words, offset + 8));
}

vec4 sphere_at(Words words, uint offset) {
    return vec4(vec3_at(words, offset), f32_at(words, offset + 12));
}

Box box_at(Words words, uint offset) {
    return Box(vec3_at(words, offset), vec3_at(words, offset + 12));
}
