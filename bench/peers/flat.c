//go:build peers

#include "flat.h"

#include <cglm/cglm.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BATCH = 128, HUGE_PAGE = 2 << 20 };

// Quarry's columns are on huge pages, so these are too.
static void *allocate(size_t size) {
	size = (size + HUGE_PAGE) / HUGE_PAGE * HUGE_PAGE;
	void *p = aligned_alloc(HUGE_PAGE, size);
	if (!p) abort();
#ifdef MADV_HUGEPAGE
	madvise(p, size, MADV_HUGEPAGE);
#endif
	return memset(p, 0, size);
}

flat *flat_new(size_t count) {
	flat *f = malloc(sizeof *f);
	if (!f) abort();
	*f = (flat){count, allocate(count * sizeof(uint32_t)), allocate(count * 10 * sizeof(float)), allocate((count + 1) * sizeof(mat4))};
	glm_mat4_identity((vec4 *)f->worlds);
	return f;
}

void flat_free(flat *f) {
	free(f->parents);
	free(f->locals);
	free(f->worlds);
	free(f);
}

// The compiler vectorises this across nodes. It is faster than glm_quat_mat4,
// which takes one quaternion at a time and normalises it.
static void compose(mat4 *restrict m, const float *restrict c, size_t stride, size_t count) {
	for (size_t i = 0; i < count; i++) {
		float x = c[3 * stride + i], y = c[4 * stride + i], z = c[5 * stride + i], w = c[6 * stride + i];
		float sx = c[7 * stride + i], sy = c[8 * stride + i], sz = c[9 * stride + i];
		float x2 = x + x, y2 = y + y, z2 = z + z;
		m[i][0][0] = (1 - y * y2 - z * z2) * sx;
		m[i][0][1] = (x * y2 + w * z2) * sx;
		m[i][0][2] = (x * z2 - w * y2) * sx;
		m[i][0][3] = 0;
		m[i][1][0] = (x * y2 - w * z2) * sy;
		m[i][1][1] = (1 - x * x2 - z * z2) * sy;
		m[i][1][2] = (y * z2 + w * x2) * sy;
		m[i][1][3] = 0;
		m[i][2][0] = (x * z2 + w * y2) * sz;
		m[i][2][1] = (y * z2 - w * x2) * sz;
		m[i][2][2] = (1 - x * x2 - y * y2) * sz;
		m[i][2][3] = 0;
		m[i][3][0] = c[i];
		m[i][3][1] = c[stride + i];
		m[i][3][2] = c[2 * stride + i];
		m[i][3][3] = 1;
	}
}

void flat_update(flat *f) {
	mat4 *worlds = (mat4 *)f->worlds, locals[BATCH];
	const uint32_t *parents = f->parents;
	for (size_t first = 0, total = f->count; first < total; first += BATCH) {
		size_t count = total - first < BATCH ? total - first : BATCH;
		compose(locals, f->locals + first, total, count);
		for (size_t i = 0; i < count; i++) glm_mul(worlds[parents[first + i]], locals[i], worlds[first + i + 1]);
	}
}

void flat_frame(flat *f, const float *locals) {
	memcpy(f->locals, locals, f->count * 10 * sizeof(float));
	flat_update(f);
}

void copy_nodes(float *restrict to, const float *restrict from, size_t count) {
	typedef float column __attribute__((vector_size(32), aligned(4)));
	column *t = (column *)to;
	const column *f = (const column *)from;
	for (size_t block = 0; block < count / 8; block++, t += 12, f += 10)
		for (int c = 0; c < 12; c++) t[c] = f[c % 10];
}
