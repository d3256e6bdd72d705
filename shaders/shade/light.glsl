// The light that a surface sends to the eye.

#include "shade/environment.glsl"
#include "shade/surface.glsl"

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
// `arriving` is the share of the main light that reaches the surface, and of all other light.
vec4 lit(Surface surface, vec3 to_eye, vec2 arriving, float least_facing) {
    // At an outline an interpolated normal can face away, and would catch the light from behind as a row of sparks.
    surface.normal = normalize(surface.normal + to_eye * max(least_facing - dot(surface.normal, to_eye), 0));
    vec3 reflectance = mix(vec3(0.04), surface.colour.rgb, surface.metallic), diffuse = vec3(0), specular = vec3(0);
    arriving.x = IS_STUDIO ? mix(shading.bounce, 1, arriving.x) : arriving.x;
    add_light(surface, to_eye, shading.light, shading.light_colour * arriving.x, reflectance, diffuse, specular);
    if (IS_STUDIO) {
        add_light(surface, to_eye, view.basis * vec3(0.8, -0.1, 0.59), vec3(0.3, 0.35, 0.44) * arriving.y, reflectance, diffuse, specular);
        add_light(surface, to_eye, view.basis * vec3(0.6, 0.42, -0.68), vec3(1.2, 1.3, 1.45) * arriving.y * arriving.y, reflectance, diffuse, specular);
    }
    // GGX loses the light that meets a second facet. This fit gives it back.
    float seen = clamp(dot(surface.normal, to_eye), 0, 1), alpha_2 = surface.roughness * surface.roughness;
    specular *= 1 + reflectance * (alpha_2 * alpha_2 * (0.9 + 1.2 * seen));

    // What the surface reflects of its surroundings does not enter it, so white gives back all that it gets.
    float grazing = (1 - seen) * (1 - seen), rim = 1 - surface.roughness, open = min(surface.occlusion, arriving.y);
    grazing *= grazing * (1 - seen);
    float glaze = mix(0.04, max(rim, 0.04), grazing);
    vec3 fresnel = mix(vec3(glaze), mix(surface.colour.rgb, max(surface.colour.rgb, rim), grazing), surface.metallic);
    diffuse += matt_light(surface.normal) * (open * (1 - glaze));
    specular += glossy_light(reflect(-to_eye, surface.normal), surface.roughness) * fresnel * open;

    float alpha = surface.colour.a;
    // A nearly clear texel is a cut-out, not glass.
    float shine = mix(min(alpha * 12, 1), alpha, surface.metallic);
    vec3 light = (diffuse * surface.colour.rgb * (1 - surface.metallic) + surface.emissive) * alpha + specular * shine;
    return vec4(light, mix(alpha, 1, fresnel.g * shine));
}
