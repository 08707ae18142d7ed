package jobs

import (
	"sync"
	"testing"
	"time"
)

const batch = 10_000

func perJob(b *testing.B) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch), "ns/job")
}

func mustWait(b *testing.B, s *Scheduler, f *Fence) {
	if err := s.Wait(f); err != nil {
		b.Fatal(err)
	}
}

func BenchmarkEmpty(b *testing.B) {
	s := start(b, Options{Workers: 2})
	var f Fence
	b.Run("children", func(b *testing.B) {
		root := func(w *Worker, _ int) {
			for range batch {
				w.Submit(Job{Run: nothing, Fence: &f})
			}
		}
		for b.Loop() {
			s.Submit(Job{Run: root, Fence: &f})
			mustWait(b, s, &f)
		}
		perJob(b)
	})
	b.Run("outside", func(b *testing.B) {
		for b.Loop() {
			for range batch {
				s.Submit(Job{Run: nothing, Fence: &f})
			}
			mustWait(b, s, &f)
		}
		perJob(b)
	})
	b.Run("goroutines", func(b *testing.B) {
		var wg sync.WaitGroup
		for b.Loop() {
			for range batch {
				wg.Go(func() {})
			}
			wg.Wait()
		}
		perJob(b)
	})
}

func BenchmarkForkJoin(b *testing.B) {
	s := start(b, Options{Workers: 2})
	fences := make([]Fence, batch+1)
	var fork func(*Worker, int)
	fork = func(w *Worker, node int) {
		if node > batch {
			return
		}
		w.Submit(Job{Run: fork, Arg: 2 * node, Fence: &fences[node]})
		fork(w, 2*node+1)
		if err := w.Wait(&fences[node]); err != nil {
			b.Error(err)
		}
	}
	for b.Loop() {
		s.Submit(Job{Run: fork, Arg: 1, Fence: &fences[0]})
		mustWait(b, s, &fences[0])
	}
	perJob(b)
}

// BenchmarkFor splits work into 24 ranges, as a scene's update does with its tiles.
func BenchmarkFor(b *testing.B) {
	const ranges = 24
	for _, work := range []time.Duration{0, 96 * time.Microsecond} {
		for _, c := range []struct {
			name    string
			options Options
		}{
			{"alone", Options{Workers: 1}},
			{"pinned", Options{Workers: 2}},
			{"unpinned", Options{Workers: 2, NoPin: true}},
		} {
			b.Run(work.String()+"/"+c.name, func(b *testing.B) {
				s := start(b, c.options)
				body := func(int, int) {
					if work > 0 {
						for until := now() + work/ranges; now() < until; {
							continue
						}
					}
				}
				for b.Loop() {
					if err := s.For(ranges, 1, body); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
