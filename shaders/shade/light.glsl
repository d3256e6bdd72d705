// The two lighting rigs.

#include "constant/sky"
#include "reads/shading"
#include "reads/view"
#include "shade/surface.glsl"

#define IS_OUTDOORS has(SKY, SKY_PLAIN | SKY_HAZY)
#define HAS_TERRAIN has(SKY, SKY_HAZY)

// The sky, which below the horizon is the colour of the haze.
vec3 sky_along(vec3 direction, float blur) {
    return mix(vec3(0.62, 0.70, 0.80), vec3(0.22, 0.38, 0.72), sqrt(clamp(direction.y, 0, 1)) * (1 - 0.4 * blur));
}

// The light that comes from all round, along a direction. `blur` runs from 0 for a mirror to 1 for a matt surface.
vec3 surroundings(vec3 direction, float blur) {
    float edge = 0.03 + blur;
    if (IS_OUTDOORS) {
        return mix(vec3(0.17, 0.155, 0.135), sky_along(direction, blur), smoothstep(-edge, edge, direction.y));
    }
    vec3 seen = direction * view.basis;
    vec3 room = mix(vec3(0.075, 0.07, 0.065), vec3(0.30, 0.32, 0.36), smoothstep(-0.1 - edge, 0.1 + edge, seen.y));
    float soft_boxes = smoothstep(0.86 - edge, 0.86 + edge, dot(direction, shading.light)) + 0.5 * smoothstep(0.9 - edge, 0.9 + edge, seen.x);
    return room + soft_boxes * mix(1.6, 0.12, sqrt(blur));
}

// Adds a distant light, by Lambert's and the GGX model.
void add_light(Surface surface, vec3 to_eye, vec3 to_light, vec3 strength, vec3 reflectance, inout vec3 diffuse, inout vec3 specular) {
    vec3 halfway = normalize(to_eye + to_light * 0.9999);
    float facing = max(dot(surface.normal, to_light), 0), seen = max(dot(surface.normal, to_eye), 1e-3);
    float alpha = max(surface.roughness * surface.roughness, 0.03), peak = max(dot(surface.normal, halfway), 0);
    float spread = alpha / (peak * peak * (alpha * alpha - 1) + 1);
    float unshadowed = 0.5 / mix(2 * facing * seen, facing + seen, alpha);
    float grazing = 1 - max(dot(to_eye, halfway), 0), grazing_2 = grazing * grazing;
    diffuse += strength * facing / PI;
    specular += strength * facing * spread * spread / PI * unshadowed * mix(reflectance, vec3(1), grazing_2 * grazing_2 * grazing);
}

// The light that leaves towards the eye, times coverage. Reflections are not dimmed by alpha, so that glass shines.
vec4 lit(Surface surface, vec3 to_eye) {
    // At an outline an interpolated normal can face away, and would catch the light from behind as a row of sparks.
    surface.normal = normalize(surface.normal + to_eye * max(0.2 - dot(surface.normal, to_eye), 0));
    vec3 reflectance = mix(vec3(0.04), surface.colour.rgb, surface.metallic);
    float grazing = 1 - clamp(dot(surface.normal, to_eye), 0, 1), grazing_2 = grazing * grazing;
    vec3 fresnel = mix(reflectance, max(vec3(1 - surface.roughness), reflectance), grazing_2 * grazing_2 * grazing);
    vec3 diffuse = surroundings(surface.normal, 1) * surface.occlusion;
    vec3 specular = surroundings(reflect(-to_eye, surface.normal), surface.roughness * surface.roughness) * fresnel * surface.occlusion;
    add_light(surface, to_eye, shading.light, IS_OUTDOORS ? vec3(3.1, 2.85, 2.45) : vec3(2.7, 2.55, 2.35), reflectance, diffuse, specular);
    if (!IS_OUTDOORS) {
        add_light(surface, to_eye, view.basis * vec3(0.8, -0.1, 0.59), vec3(0.3, 0.35, 0.44), reflectance, diffuse, specular);
        add_light(surface, to_eye, view.basis * vec3(0.6, 0.42, -0.68), vec3(1.2, 1.3, 1.45), reflectance, diffuse, specular);
    }

    float alpha = surface.colour.a;
    // A nearly clear texel is a cut-out, not glass.
    float shine = mix(min(alpha * 12, 1), alpha, surface.metallic);
    vec3 light = (diffuse * surface.colour.rgb * (1 - surface.metallic) + surface.emissive) * alpha + specular * shine;
    return vec4(light, mix(alpha, 1, fresnel.g * shine));
}
