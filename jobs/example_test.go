package jobs_test

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/quarry/quarry/jobs"
)

func Example() {
	s := jobs.New(jobs.Options{})
	defer s.Close()

	squares := make([]int, 5)
	square := func(_ *jobs.Worker, i int) { squares[i] = i * i }
	var done jobs.Fence
	for i := range squares {
		s.Submit(jobs.Job{Run: square, Arg: i, Fence: &done})
	}
	err := s.Wait(&done)
	fmt.Println(squares, err)
	// Output: [0 1 4 9 16] <nil>
}

func ExampleScheduler_For() {
	s := jobs.New(jobs.Options{})
	defer s.Close()

	heights := make([]float32, 10000)
	err := s.For(len(heights), 1024, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			heights[i] = float32(i) / 2
		}
	})
	fmt.Println(heights[9999], err)
	// Output: 4999.5 <nil>
}

func ExampleScheduler_After() {
	s := jobs.New(jobs.Options{})
	defer s.Close()

	var read, decoded jobs.Fence
	var text string
	read.Add(1)
	s.After(&read, jobs.Job{Stream: true, Fence: &decoded, Run: func(*jobs.Worker, int) {
		text = strings.ToUpper(text)
	}})
	go func() { // I/O stays off the workers
		text = "granite"
		read.Finish(nil)
	}()
	err := s.Wait(&decoded)
	fmt.Println(text, err)
	// Output: GRANITE <nil>
}

func ExampleWorker_Wait() {
	s := jobs.New(jobs.Options{Workers: 1})
	defer s.Close()

	var halves [2]int
	half := func(_ *jobs.Worker, i int) { halves[i] = 21 }
	var done jobs.Fence
	s.Submit(jobs.Job{Fence: &done, Run: func(w *jobs.Worker, _ int) {
		var children jobs.Fence
		w.Submit(jobs.Job{Run: half, Arg: 0, Fence: &children})
		w.Submit(jobs.Job{Run: half, Arg: 1, Fence: &children})
		if w.Wait(&children) == nil {
			fmt.Println(halves[0] + halves[1])
		}
	}})
	fmt.Println(s.Wait(&done))
	// Output:
	// 42
	// <nil>
}

func ExamplePanicError() {
	s := jobs.New(jobs.Options{})
	defer s.Close()

	var done jobs.Fence
	s.Submit(jobs.Job{Name: "decode", Fence: &done, Run: func(*jobs.Worker, int) { panic("no header") }})
	if p, ok := errors.AsType[*jobs.PanicError](s.Wait(&done)); ok {
		fmt.Println(p)
	}
	// Output: job "decode" panicked: no header
}

func ExampleTrace() {
	trace := jobs.NewTrace()
	s := jobs.New(jobs.Options{Trace: trace})
	s.Submit(jobs.Job{Name: "cull", Run: func(*jobs.Worker, int) {}})
	start := time.Now()
	trace.Span("disk", "read", "models/lamp.glb", start, time.Now())
	s.Close()

	var file strings.Builder
	_, err := trace.WriteTo(&file)
	fmt.Println(strings.Count(file.String(), `"ph":"X"`), "spans", err)
	// Output: 2 spans <nil>
}

func ExampleScheduler_SetStreamers() {
	s := jobs.New(jobs.Options{Workers: 4})
	defer s.Close()

	s.SetStreamers(1) // during play, leave three threads to the frame
	var loaded jobs.Fence
	blocks := 0 // needs no lock: one Stream job runs at a time
	for range 8 {
		s.Submit(jobs.Job{Stream: true, Fence: &loaded, Run: func(*jobs.Worker, int) { blocks++ }})
	}
	err := s.Wait(&loaded)
	fmt.Println(blocks, err)
	// Output: 8 <nil>
}
