//go:build peers

#include "flat.h"

#include <cglm/cglm.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BATCH = 128, HUGE_PAGE = 2 << 20 };

// Quarry's columns are on huge pages, so these are too.
static void *allocate(size_t size) {
	size = (size + 32 + HUGE_PAGE) / HUGE_PAGE * HUGE_PAGE;
	void *p = aligned_alloc(HUGE_PAGE, size);
	if (!p) abort();
#ifdef MADV_HUGEPAGE
	madvise(p, size, MADV_HUGEPAGE);
#endif
	return memset(p, 0, size);
}

flat *flat_new(size_t count, flat_form form) {
	flat *f = malloc(sizeof *f);
	if (!f) abort();
	*f = (flat){
		.count = count,
		.form = form,
		.parents = allocate(count * sizeof(uint32_t)),
		.locals = allocate(count * 10 * sizeof(float)),
		.worlds = allocate((count + 1) * sizeof(mat4)),
		.ready = form == FLAT_READY ? allocate((count + 8) * sizeof(mat4)) : NULL,
	};
	glm_mat4_identity((vec4 *)f->worlds);
	return f;
}

void flat_free(flat *f) {
	free(f->parents);
	free(f->locals);
	free(f->worlds);
	free(f->ready);
	free(f);
}

// Eight floats, in whatever registers the machine has.
typedef float lanes __attribute__((vector_size(32), aligned(4)));
typedef float half_lanes __attribute__((vector_size(16)));

// Stores one column of eight matrices, given its four rows.
static inline void store_column(mat4 *m, int column, lanes a, lanes b, lanes c, lanes d) {
	lanes ab0 = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13), ab1 = __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
	lanes cd0 = __builtin_shufflevector(c, d, 0, 8, 1, 9, 4, 12, 5, 13), cd1 = __builtin_shufflevector(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
	lanes pairs[4] = {
		__builtin_shufflevector(ab0, cd0, 0, 1, 8, 9, 4, 5, 12, 13), __builtin_shufflevector(ab0, cd0, 2, 3, 10, 11, 6, 7, 14, 15),
		__builtin_shufflevector(ab1, cd1, 0, 1, 8, 9, 4, 5, 12, 13), __builtin_shufflevector(ab1, cd1, 2, 3, 10, 11, 6, 7, 14, 15),
	};
	for (int i = 0; i < 4; i++) {
		*(half_lanes *)m[i][column] = __builtin_shufflevector(pairs[i], pairs[i], 0, 1, 2, 3);
		*(half_lanes *)m[i + 4][column] = __builtin_shufflevector(pairs[i], pairs[i], 4, 5, 6, 7);
	}
}

// Composes eight locals at a time. That is several times as fast as glm_quat_mat4, or as
// compose_plain. It may read up to seven floats past the last.
static void compose(mat4 *restrict m, const float *restrict locals, size_t stride, size_t count) {
	for (size_t i = 0; i < count; i += 8) {
		lanes c[10], zero = {0};
		for (int k = 0; k < 10; k++) c[k] = *(const lanes *)(locals + k * stride + i);
		lanes x = c[3], y = c[4], z = c[5], w = c[6], x2 = x + x, y2 = y + y, z2 = z + z;
		store_column(m + i, 0, (1 - y * y2 - z * z2) * c[7], (x * y2 + w * z2) * c[7], (x * z2 - w * y2) * c[7], zero);
		store_column(m + i, 1, (x * y2 - w * z2) * c[8], (1 - x * x2 - z * z2) * c[8], (y * z2 + w * x2) * c[8], zero);
		store_column(m + i, 2, (x * z2 + w * y2) * c[9], (y * z2 - w * x2) * c[9], (1 - x * x2 - y * y2) * c[9], zero);
		store_column(m + i, 3, c[0], c[1], c[2], zero + 1);
	}
}

// The same as most C programs would have it, leaving the vectors to the compiler.
static void compose_plain(mat4 *restrict m, const float *restrict c, size_t stride, size_t count) {
	for (size_t i = 0; i < count; i++) {
		float x = c[3 * stride + i], y = c[4 * stride + i], z = c[5 * stride + i], w = c[6 * stride + i];
		float sx = c[7 * stride + i], sy = c[8 * stride + i], sz = c[9 * stride + i], x2 = x + x, y2 = y + y, z2 = z + z;
		glm_vec4_copy((vec4){(1 - y * y2 - z * z2) * sx, (x * y2 + w * z2) * sx, (x * z2 - w * y2) * sx, 0}, m[i][0]);
		glm_vec4_copy((vec4){(x * y2 - w * z2) * sy, (1 - x * x2 - z * z2) * sy, (y * z2 + w * x2) * sy, 0}, m[i][1]);
		glm_vec4_copy((vec4){(x * z2 + w * y2) * sz, (y * z2 - w * x2) * sz, (1 - x * x2 - y * y2) * sz, 0}, m[i][2]);
		glm_vec4_copy((vec4){c[i], c[stride + i], c[2 * stride + i], 1}, m[i][3]);
	}
}

void flat_set(flat *f, const float *locals) {
	memcpy(f->locals, locals, f->count * 10 * sizeof(float));
	if (f->form == FLAT_READY) compose((mat4 *)f->ready, f->locals, f->count, f->count);
}

void flat_update(flat *f) {
	mat4 *worlds = (mat4 *)f->worlds, batch[BATCH];
	const uint32_t *parents = f->parents;
	for (size_t first = 0, total = f->count; first < total; first += BATCH) {
		size_t count = total - first < BATCH ? total - first : BATCH;
		mat4 *locals = batch;
		if (f->form == FLAT_READY)
			locals = (mat4 *)f->ready + first;
		else if (f->form == FLAT_PLAIN)
			compose_plain(batch, f->locals + first, total, count);
		else
			compose(batch, f->locals + first, total, count);

		if (f->form == FLAT_GLM)
			multiply_glm(f->worlds, parents, (float *)locals, first, count);
		else
			for (size_t i = 0; i < count; i++) glm_mul(worlds[parents[first + i]], locals[i], worlds[first + i + 1]);
	}
}

void copy_nodes(float *restrict to, const float *restrict from, size_t count, bool past_cache) {
	lanes *t = (lanes *)to;
	const lanes *f = (const lanes *)from;
#ifdef __AVX__
	if (past_cache) {
		for (size_t block = 0; block < count / 8; block++, t += 12, f += 10)
			for (int c = 0; c < 12; c++) _mm256_stream_ps((float *)&t[c], f[c % 10]);
		_mm_sfence();
		return;
	}
#endif
	for (size_t block = 0; block < count / 8; block++, t += 12, f += 10)
		for (int c = 0; c < 12; c++) t[c] = f[c % 10];
}
