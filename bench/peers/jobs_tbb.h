//go:build peers

// The oneTBB side of the jobs contests. jobs.go has the Quarry side.
#pragma once
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct jobs_arena jobs_arena;

// Returns NULL if TBB would use fewer threads.
jobs_arena *jobs_arena_new(int threads);
void jobs_arena_free(jobs_arena *arena);

// Runs n jobs that do nothing.
void jobs_tbb_empty(jobs_arena *arena, int n);

// Runs n jobs. Job i stirs i so many times into out[i * stride].
void jobs_tbb_stir(jobs_arena *arena, int n, int rounds, uint64_t *out, int stride);

// Sums the leaf numbers of a binary tree, with one job and one wait at each fork.
uint64_t jobs_tbb_tree(jobs_arena *arena, int leaves);

#ifdef __cplusplus
}
#endif
