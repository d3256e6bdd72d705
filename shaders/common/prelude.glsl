// What every shader starts with.

#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require

// A visibility sample is one 64-bit word to the shaders that write it atomically, and two words to all others.
#ifdef ATOMICS_64
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#define SAMPLE uint64_t
#else
#define SAMPLE uvec2
#endif

#include "shared/layouts"

layout(push_constant, scalar) uniform Push {
    // The last is always 0.
    uvec4 parameters;
    uvec2 addresses[8];
} push;

#define WORKGROUP_INDEX (gl_WorkGroupID.y * LAUNCH_WIDTH + gl_WorkGroupID.x)
#define INVOCATION_INDEX (WORKGROUP_INDEX * WORKGROUP + gl_LocalInvocationIndex)

bool has(uint flags, uint bits) {
    return (flags & bits) != 0;
}

uint low_bits(uint word, uint count) {
    return word & ((1u << count) - 1u);
}

uint scramble(uint x) {
    x = (x ^ (x >> 16)) * 0x9E3779B1u;
    x = (x ^ (x >> 14)) * 0x85EBCA77u;
    return x ^ (x >> 15);
}

struct Box {
    vec3 lower;
    vec3 upper;
};
