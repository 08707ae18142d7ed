// One triangle that covers the viewport.

out vec2 uv;

void main() {
	uv = 2 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
	gl_Position = vec4(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1);
}
