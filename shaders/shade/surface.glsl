// What lighting needs of a material at a pixel.

struct Surface {
    vec4 colour;
    vec3 emissive;
    vec3 normal;
    float metallic;
    float roughness;
    float occlusion;
    uint flags;
};
