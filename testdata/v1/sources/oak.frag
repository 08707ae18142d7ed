#version 410
out vec4 colour;
void main() { colour = vec4(1); }
