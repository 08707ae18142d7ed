// The C side of the scene graph contests.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A flat hierarchy, breadth-first. Locals are ten columns of count floats: position,
// rotation and scale. World 0 is the identity, and node i has world i + 1.
typedef struct {
	size_t count;
	bool plain; // whether locals are composed by a plain loop, without hand-written vectors
	uint32_t *parents;
	float *locals;
	float *worlds; // column-major 4x4
} flat;

flat *flat_new(size_t count, bool plain);
void flat_free(flat *f);
void flat_update(flat *f);
// Writes every local from ten more columns, and updates.
void flat_frame(flat *f, const float *locals);

// Reads 40 bytes and writes 48 for each of count nodes, a multiple of 8.
void copy_nodes(float *restrict to, const float *restrict from, size_t count);
