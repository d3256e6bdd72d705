// The sRGB curve. Its power is a fitted cubic in a root: a software device takes some forty operations for `pow`.

// Within 0.03%.
vec3 linear_from_srgb(vec3 colour) {
    vec3 base = (colour + 0.055) * (1 / 1.055), root = sqrt(base);
    vec3 curve = base * base * (((0.1057909 * root - 0.3498501) * root + 1.1913082) * root + 0.0530271);
    return mix(curve, colour * (1 / 12.92), lessThan(colour, vec3(0.04045)));
}

// Within 0.06 of a byte's step, from 0 to 1.
vec3 srgb_from_linear(vec3 colour) {
    vec3 root = sqrt(sqrt(colour));
    vec3 curve = ((-0.1368263 * root + 0.9525792) * root + 0.2557929) * root - 0.0717603;
    return mix(curve, colour * 12.92, lessThan(colour, vec3(0.0031308)));
}
