// What every shader starts with.
//
// Many hot loops are written `if (due) do { ... } while (due)`. lavapipe runs the body of a loop that tests at its top once
// more, with no lane active, and most have only one or two turns. In that form, the walk's loop and the loop over mips
// would exceed a GPU's registers.

#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#ifdef MESH
#extension GL_EXT_mesh_shader : require
#endif

// A visibility sample is one 64-bit word to the shaders that write it atomically, and two words to all others.
#ifdef ATOMICS_64
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#define SAMPLE uint64_t
#define DEPTH_OF(sample) unpackUint2x32(sample).y
#else
#define SAMPLE uvec2
#define DEPTH_OF(sample) sample.y
#endif

#include "shared/layouts"
#include "shared/inputs"

// A list is dealt to the rows a run at a time, so that the spare workgroups are at the end of each. lavapipe gives each thread
// one stretch of the dispatch, and a last row of nothing but spares would leave threads idle.
#define WORKGROUP_INDEX ((gl_WorkGroupID.x / DISPATCH_RUN * gl_NumWorkGroups.y + gl_WorkGroupID.y) * DISPATCH_RUN + gl_WorkGroupID.x % DISPATCH_RUN)
#define INVOCATION_INDEX (WORKGROUP_INDEX * WORKGROUP + gl_LocalInvocationIndex)

const float PI = 3.14159265;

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

// Whether a visibility sample is of a triangle: neither empty, nor the caller's depth.
bool is_surface(uvec2 found) {
    return found.y != 0 && found.x != NONE;
}

struct Box {
    vec3 lower;
    vec3 upper;
};
