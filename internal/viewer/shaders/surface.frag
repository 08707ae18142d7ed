// Shades a surface by the metallic-roughness model of glTF 2.0, appendix B, and its sheen.

uniform float metallic, roughness, sheenRoughness;
uniform vec3 emissive, sheen;
uniform bool unlit, blended;

uniform vec4 eye; // with w = 0, the way to it
uniform float ambient;
uniform int lightCount;
uniform vec4 lights[4 * 16]; // four for each, as the type light has them

// The first light casts the shadows, if shadowTexel is not zero.
uniform sampler2DShadow shadowMap;
uniform mat4 shadowMatrix;
uniform float shadowTexel; // in metres

out vec4 pixel;

const float PI = 3.14159265;

struct Surface {
	vec3 normal, toEye, diffuse, specular, sheen;
	float roughness;
};

vec3 mappedNormal(vec3 n) {
	vec2 slope = NUMBERS(NORMALS).xy * 2 - 1; // Z is implied, so two channels are enough
	vec3 t = vertex.tangent.xyz - n * dot(n, vertex.tangent.xyz);
	if (!HAS(NORMALS) || dot(t, t) == 0) return n;
	t = normalize(t);
	mat3 frame = mat3(t, cross(n, t) * sign(vertex.tangent.w), n);
	return normalize(frame * vec3(slope * strengths[NORMALS], sqrt(max(1 - dot(slope, slope), 1e-4))));
}

// fuzz is the lobe of cloth: Estevez and Kulla's distribution, with Neubelt and Pettineo's visibility.
float fuzz(float nl, float nv, float nh) {
	float power = pow(max(sheenRoughness, 0.07), -2);
	return (2 + power) * pow(max(1 - nh * nh, 0), power / 2) / (8 * PI * (nl + nv - nl * nv));
}

// reflected returns the radiance towards the eye for a unit of light from direction l.
vec3 reflected(Surface s, vec3 l) {
	vec3 h = normalize(l + s.toEye);
	float nl = max(dot(s.normal, l), 0), nv = max(dot(s.normal, s.toEye), 1e-3), nh = max(dot(s.normal, h), 0);
	float a2 = pow(s.roughness, 4), spread = nh * nh * (a2 - 1) + 1;
	float distribution = a2 / (PI * spread * spread);
	float visibility = 0.5 / (nl * sqrt(mix(nv * nv, 1, a2)) + nv * sqrt(mix(nl * nl, 1, a2)));
	vec3 fresnel = mix(s.specular, vec3(1), pow(clamp(1 - dot(h, l), 0, 1), 5));
	return nl * ((1 - fresnel) * s.diffuse / PI + fresnel * distribution * visibility + s.sheen * fuzz(nl, nv, nh));
}

// sky returns the ambient light from a direction: cool above, warm and dim below.
vec3 sky(vec3 direction, float blur) {
	return ambient * mix(vec3(0.42, 0.38, 0.34), vec3(0.92, 0.98, 1.1), smoothstep(-blur, blur, direction.y));
}

vec3 reflectedSky(Surface s) {
	float grazing = pow(clamp(1 - dot(s.normal, s.toEye), 0, 1), 5);
	vec3 fresnel = mix(s.specular, max(s.specular, 1 - s.roughness), grazing);
	vec3 scattered = (1 - fresnel) * s.diffuse + s.sheen * 0.25 * sheenRoughness;
	return scattered * sky(s.normal, 1.4) + fresnel * sky(reflect(-s.toEye, s.normal), 0.1 + s.roughness);
}

// sunlit returns how much of the first light arrives. It looks from just off the surface,
// which would otherwise shadow itself.
float sunlit(vec3 normal) {
	vec3 p = (shadowMatrix * vec4(vertex.position + 2.5 * shadowTexel * normal, 1)).xyz * 0.5 + 0.5;
	if (shadowTexel == 0 || p != clamp(p, 0, 1)) return 1.0;
	vec2 texel = 1.0 / textureSize(shadowMap, 0);
	float sum = 0;
	for (int i = 0; i < 9; i++) sum += textureLod(shadowMap, p + vec3(texel * vec2(i % 3 - 1, i / 3 - 1), 0), 0);
	return sum / 9;
}

vec3 reflectedLight(Surface s, int i) {
	vec4 place = lights[4 * i], color = lights[4 * i + 1], axis = lights[4 * i + 2], cone = lights[4 * i + 3];
	vec3 toLight = place.xyz - place.w * vertex.position, l = normalize(toLight);
	float distance2 = max(dot(toLight, toLight), 1e-8), reach = distance2 * color.w;
	float beam = clamp(dot(axis.xyz, l) * cone.x + cone.y, 0, 1);
	return color.rgb * beam * beam * max(1 - reach * reach, 0) / distance2 * reflected(s, l);
}

// toneMap keeps colours as they are up to a knee, and then eases them towards white.
vec3 toneMap(vec3 c) {
	const float knee = 0.75;
	float peak = max(c.r, max(c.g, c.b));
	if (peak <= knee) return c;
	float eased = 1 - (1 - knee) * (1 - knee) / (peak + 1 - 2 * knee);
	return eased * mix(vec3(1), c / peak, 1 / (1 + 0.15 * (peak - eased)));
}

void main() {
	vec4 color = readColor();
	vec2 finish = vec2(roughness * NUMBERS(ROUGHNESS).r, metallic * NUMBERS(METALLIC).r) * NUMBERS(METALLIC_ROUGHNESS).gb;
	float occlusion = mix(1, NUMBERS(OCCLUSION).r, strengths[OCCLUSION]);
	vec3 glow = emissive * READ(EMISSIVE).rgb;
	float side = gl_FrontFacing ? 1 : -1;
	vec3 normal = normalize(vertex.normal);
	Surface s = Surface(side * mappedNormal(normal), normalize(eye.xyz - eye.w * vertex.position),
		color.rgb * (1 - finish.y), mix(vec3(0.04), color.rgb, finish.y), sheen * READ(SHEEN).rgb, clamp(finish.x, 0.06, 1));
	if (color.a < alphaCutoff) discard;

	pixel = vec4(color.rgb, blended ? color.a : 1);
	if (unlit) return;
	if (vertex.normal == vec3(0)) { // lines and points may have no normals
		pixel.rgb += glow;
		return;
	}
	vec3 radiance = glow + occlusion * reflectedSky(s) + sunlit(side * normal) * reflectedLight(s, 0);
	for (int i = 1; i < lightCount; i++) radiance += reflectedLight(s, i);
	pixel.rgb = toneMap(radiance);
}
