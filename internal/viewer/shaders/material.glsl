// Reads a material's textures, for surface.frag and shadow.frag.

in Vertex {
	vec3 position, normal;
	vec4 tangent, color;
	vec2 uv[4];
} vertex;

// The maps, in the order of mapSlots.
const int BASE_COLOR = 0, METALLIC_ROUGHNESS = 1, NORMALS = 2, OCCLUSION = 3, EMISSIVE = 4;
const int ROUGHNESS = 5, METALLIC = 6, OPACITY = 7, SHEEN = 8, MAPS = 9;

uniform sampler2D maps[MAPS];
uniform int uvSets[MAPS];
uniform mat3x2 uvTransforms[MAPS];
uniform float strengths[MAPS];
uniform bool srgb[MAPS];

uniform vec4 baseColor;
uniform float alphaCutoff;

// The preamble defines BOUND, which has a bit for each map that is there.
#define HAS(map) ((BOUND >> map & 1) != 0)
#define READ(map) (HAS(map) ? texture(maps[map], uvTransforms[map] * vec3(vertex.uv[uvSets[map]], 1)) : vec4(1))

// A texture that is also some material's colour is sampled as sRGB, which NUMBERS undoes.
#define NUMBERS(map) encode(READ(map).rgb, HAS(map) && srgb[map])

vec3 encode(vec3 c, bool needed) {
	if (!needed) return c;
	return mix(12.92 * c, 1.055 * pow(c, vec3(1 / 2.4)) - 0.055, greaterThan(c, vec3(0.0031308)));
}

vec4 readColor() {
	return baseColor * vertex.color * READ(BASE_COLOR) * vec4(1, 1, 1, NUMBERS(OPACITY).r);
}
