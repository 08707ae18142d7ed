//go:build peers

#include "flat.h"

// Without these GLM uses no vector instructions of its own.
#define GLM_FORCE_INTRINSICS
#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES
#include <glm/glm.hpp>

void multiply_glm(float *worlds, const uint32_t *parents, const float *locals, size_t first, size_t count) {
	auto *w = reinterpret_cast<glm::mat4 *>(worlds);
	auto *l = reinterpret_cast<const glm::mat4 *>(locals);
	for (size_t i = 0; i < count; i++) w[first + i + 1] = w[parents[first + i]] * l[i];
}
