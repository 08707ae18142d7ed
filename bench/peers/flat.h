// The C and C++ side of the scene graph contests.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// How a hierarchy gets its local matrices, and multiplies them.
typedef enum {
	FLAT_CGLM,  // composed in hand-written vector code, then glm_mul
	FLAT_PLAIN, // composed by a plain loop, then glm_mul
	FLAT_GLM,   // composed in hand-written vector code, then GLM's operator*
	FLAT_READY, // composed beforehand, by flat_set, then glm_mul
} flat_form;

// A flat hierarchy, breadth-first. Locals are ten columns of count floats: position,
// rotation and scale. World 0 is the identity, and node i has world i + 1.
typedef struct {
	size_t count;
	flat_form form;
	uint32_t *parents;
	float *locals;
	float *worlds; // column-major 4x4
	float *ready;  // likewise; only for FLAT_READY
} flat;

flat *flat_new(size_t count, flat_form form);
void flat_free(flat *f);
// Writes every local from ten more columns.
void flat_set(flat *f, const float *locals);
void flat_update(flat *f);

// Sets the worlds of count nodes from first on, given their local matrices.
void multiply_glm(float *worlds, const uint32_t *parents, const float *locals, size_t first, size_t count);

// Reads 40 bytes and writes 48 for each of count nodes, a multiple of 8. With past_cache,
// it uses non-temporal stores where the machine has them.
void copy_nodes(float *to, const float *from, size_t count, bool past_cache);

#ifdef __cplusplus
}
#endif
