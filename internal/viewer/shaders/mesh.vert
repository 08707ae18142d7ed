// Morphs, skins and places a vertex.

layout(location = 0) in vec3 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec4 inTangent;
layout(location = 3) in vec4 inColor;
layout(location = 4) in vec2 inUV[4];
layout(location = 8) in vec4 inJoints[2];
layout(location = 10) in vec4 inWeights[2];

uniform mat4 viewProjection;

// A draw's rows are an index and a weight for each active morph, and then three for
// each matrix: those of its instances, or of its one skinned instance and then the joints.
uniform samplerBuffer rows;
uniform int firstRow, morphs;
uniform ivec2 influences; // the joints that a vertex has in each set; none if it is rigid

uniform samplerBuffer deltas;
uniform int vertexCount, deltasPerVertex;

out Vertex {
	vec3 position, normal;
	vec4 tangent, color;
	vec2 uv[4];
} vertex;

// A simd.Affine is stored by rows, so it multiplies from the right.
mat3x4 matrix(int i) {
	int row = firstRow + morphs + 3 * i;
	return mat3x4(texelFetch(rows, row), texelFetch(rows, row + 1), texelFetch(rows, row + 2));
}

void main() {
	vec3 position = inPosition, normal = inNormal, tangent = inTangent.xyz;
	for (int i = 0; i < morphs; i++) {
		vec2 morph = texelFetch(rows, firstRow + i).xy;
		int at = (int(morph.x) * vertexCount + gl_VertexID) * deltasPerVertex;
		position += morph.y * texelFetch(deltas, at).xyz;
		if (deltasPerVertex > 1) normal += morph.y * texelFetch(deltas, at + 1).xyz;
		if (deltasPerVertex > 2) tangent += morph.y * texelFetch(deltas, at + 2).xyz;
	}

	mat3x4 world = mat3x4(0);
	float total = 0;
	for (int set = 0; set < 2; set++) {
		for (int i = 0; i < influences[set]; i++) {
			world += inWeights[set][i] * matrix(1 + int(inJoints[set][i]));
			total += inWeights[set][i];
		}
	}
	world = total > 0 ? world / total : matrix(gl_InstanceID);

	// Cofactors keep normals upright under uneven scale, and need no inverse.
	mat3 m = mat3(world);
	float handedness = determinant(m) < 0 ? -1 : 1;
	vertex.normal = handedness * normal * mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
	vertex.tangent = vec4(tangent * m, handedness * inTangent.w);
	vertex.position = vec4(position, 1) * world;
	vertex.color = inColor;
	vertex.uv = inUV;
	gl_Position = viewProjection * vec4(vertex.position, 1);
}
