//go:build peers

#include "jobs_tbb.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

struct jobs_arena {
	tbb::task_arena arena;
};

jobs_arena *jobs_arena_new(int threads) {
	if (tbb::info::default_concurrency() < threads) return nullptr;
	return new jobs_arena{tbb::task_arena(threads)};
}

void jobs_arena_free(jobs_arena *a) { delete a; }

// Each thread spawns half of the jobs into a group of its own. One group for all
// is several times slower, because both threads then write its counter.
template <class Job> static void fan_out(jobs_arena *a, int n, Job job) {
	auto range = [=](int lo, int hi) {
		tbb::task_group group;
		for (int i = lo; i < hi; i++) group.run([=] { job(i); });
		group.wait();
	};
	a->arena.execute([=] {
		tbb::task_group halves;
		halves.run([=] { range(n / 2, n); });
		range(0, n / 2);
		halves.wait();
	});
}

void jobs_tbb_empty(jobs_arena *a, int n) { fan_out(a, n, [](int) {}); }

static uint64_t stir(uint64_t x, int rounds) {
	for (int i = 0; i < rounds; i++) x = (x ^ (x >> 29)) * 0x9E3779B97F4A7C15u + 1;
	return x;
}

void jobs_tbb_stir(jobs_arena *a, int n, int rounds, uint64_t *out, int stride) {
	fan_out(a, n, [=](int i) { out[i * stride] = stir(i, rounds); });
}

static uint64_t tree(int node, int leaves) {
	if (node >= leaves) return node;
	uint64_t left, right;
	tbb::task_group group;
	group.run([&left, node, leaves] { left = tree(2 * node, leaves); });
	right = tree(2 * node + 1, leaves);
	group.wait();
	return left + right;
}

uint64_t jobs_tbb_tree(jobs_arena *a, int leaves) {
	return a->arena.execute([=] { return tree(1, leaves); });
}
