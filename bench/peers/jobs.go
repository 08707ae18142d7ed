//go:build peers

package main

// #cgo CXXFLAGS: -std=c++17 -O3 -march=native
// #cgo LDFLAGS: -ltbb
// #include "jobs_tbb.h"
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/quarry/quarry/jobs"
)

const jobThreads = 2

func jobContests() []contest {
	return []contest{
		{name: "jobs/empty", peer: "tbb", setup: withRivals(emptyJobs)},
		{name: "jobs/1us", peer: "tbb", setup: withRivals(microsecondJobs)},
		{name: "jobs/forkjoin", peer: "tbb", setup: withRivals(forkJoinJobs)},
	}
}

// jobRivals are the two schedulers. On both, work starts inside: TBB's caller
// enters the arena, and ours submits one root job and waits for it.
type jobRivals struct {
	ours   *jobs.Scheduler
	theirs *C.jobs_arena
	done   jobs.Fence
	err    error
}

func withRivals(setup func(*jobRivals) *match) func() (*match, error) {
	return func() (*match, error) {
		arena := C.jobs_arena_new(jobThreads)
		if arena == nil {
			return nil, fmt.Errorf("TBB has fewer than %d CPUs to use", jobThreads)
		}
		return setup(&jobRivals{ours: jobs.New(jobs.Options{Workers: jobThreads}), theirs: arena}), nil
	}
}

func (r *jobRivals) run(root func(*jobs.Worker, int)) {
	r.ours.Submit(jobs.Job{Run: root, Fence: &r.done})
	r.err = errors.Join(r.err, r.ours.Wait(&r.done))
}

// fanOut returns a root job that submits job for each number below n. As on TBB's
// side, each thread submits half, under a fence of its own.
func (r *jobRivals) fanOut(n int, job func(*jobs.Worker, int)) func(*jobs.Worker, int) {
	var halves [2]struct {
		done jobs.Fence
		_    [128]byte
	}
	half := func(w *jobs.Worker, h int) {
		for i := h * n / 2; i < (h+1)*n/2; i++ {
			w.Submit(jobs.Job{Run: job, Arg: i, Fence: &halves[h].done})
		}
		if err := w.Wait(&halves[h].done); err != nil {
			panic(err)
		}
	}
	return func(w *jobs.Worker, _ int) {
		w.Submit(jobs.Job{Run: half, Arg: 1, Fence: &r.done})
		half(w, 0)
	}
}

func (r *jobRivals) match(ours, theirs func(), check func() error) *match {
	return &match{
		ours:   ours,
		theirs: theirs,
		// Both sides' idle workers spin before they park.
		before: func() { time.Sleep(5 * time.Millisecond) },
		check:  func() error { return errors.Join(check(), r.err) },
		close: func() {
			r.ours.Close()
			C.jobs_arena_free(r.theirs)
		},
	}
}

func emptyJobs(r *jobRivals) *match {
	const n = 100_000
	root := r.fanOut(n, func(*jobs.Worker, int) {})
	return r.match(
		func() { r.run(root) },
		func() { C.jobs_tbb_empty(r.theirs, n) },
		func() error { // empty jobs leave no result, so count a batch like them
			var ran atomic.Int64
			if r.run(r.fanOut(n, func(*jobs.Worker, int) { ran.Add(1) })); ran.Load() != n {
				return fmt.Errorf("%d of %d jobs ran", ran.Load(), n)
			}
			return nil
		},
	)
}

// stir is a chain of dependent operations, which no compiler can shorten.
func stir(x uint64, rounds int) uint64 {
	for range rounds {
		x = (x^x>>29)*0x9E3779B97F4A7C15 + 1
	}
	return x
}

var stirSink uint64

// roundsPerMicrosecond measures stir on this machine.
func roundsPerMicrosecond() int {
	const rounds = 100_000
	best := time.Hour
	for range 20 {
		start := time.Now()
		stirSink = stir(stirSink, rounds)
		best = min(best, time.Since(start))
	}
	return int(rounds * time.Microsecond / max(1, best))
}

func microsecondJobs(r *jobRivals) *match {
	const n, stride = 10_000, 8 // a cache line for each result
	rounds := roundsPerMicrosecond()
	ours, theirs := make([]uint64, n*stride), make([]uint64, n*stride)
	root := r.fanOut(n, func(_ *jobs.Worker, i int) { ours[i*stride] = stir(uint64(i), rounds) })
	return r.match(
		func() { r.run(root) },
		func() { C.jobs_tbb_stir(r.theirs, n, C.int(rounds), (*C.uint64_t)(&theirs[0]), stride) },
		func() error {
			if ours[0] == 0 || !slices.Equal(ours, theirs) {
				return errors.New("the jobs' results differ")
			}
			return nil
		},
	)
}

// A forkTree sums the leaf numbers of a binary tree in which node i has children
// 2i and 2i+1. Each fork submits its left half, does its right, and waits.
type forkTree struct {
	// forks stands in for the C++ stack frames: a Fence that is a local variable
	// would be allocated.
	forks []treeFork
	left  func(*jobs.Worker, int)
}

type treeFork struct {
	done jobs.Fence
	left uint64
}

func (t *forkTree) sum(w *jobs.Worker, node int) uint64 {
	if node >= len(t.forks) {
		return uint64(node)
	}
	fork := &t.forks[node]
	w.Submit(jobs.Job{Run: t.left, Arg: node, Fence: &fork.done})
	right := t.sum(w, 2*node+1)
	if err := w.Wait(&fork.done); err != nil {
		panic(err)
	}
	return fork.left + right
}

func forkJoinJobs(r *jobRivals) *match {
	const leaves = 1 << 17
	t := &forkTree{forks: make([]treeFork, leaves)}
	t.left = func(w *jobs.Worker, node int) { t.forks[node].left = t.sum(w, 2*node) }
	var ours, theirs uint64
	root := func(w *jobs.Worker, _ int) { ours = t.sum(w, 1) }
	return r.match(
		func() { r.run(root) },
		func() { theirs = uint64(C.jobs_tbb_tree(r.theirs, leaves)) },
		func() error {
			if ours == 0 || ours != theirs {
				return fmt.Errorf("the tree sums to %d here and to %d with TBB", ours, theirs)
			}
			return nil
		},
	)
}
