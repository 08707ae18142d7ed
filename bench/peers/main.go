//go:build peers

// Peers races Quarry against other libraries, and against itself.
//
//	peers [REGEXP]
//
// For each case and peer that the expression matches, it prints a tab-separated
// line: case, peer, Quarry's nanoseconds, the peer's, and the second over the first.
// Both sides run in this process, in turn, on the same data, and the times are
// medians. If their results differ, it says so and exits with 1.
package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"
)

// A contest is one line of the output.
type contest struct {
	name, peer string
	setup      func() (*match, error)
}

// A match is a contest that is ready to run. Its hooks are optional and untimed.
type match struct {
	ours, theirs func()
	check        func() error // whether the results agree

	before                   func() // ahead of each side
	beforeOurs, beforeTheirs func()
	close                    func()
}

const (
	shortestSample = 5 * time.Millisecond // a quicker side is repeated, unless it has a hook
	contestTime    = time.Second
	fewestRounds   = 7
)

func main() {
	filter, err := regexp.Compile(append(os.Args[1:], "")[0])
	if err != nil || len(os.Args) > 2 {
		fmt.Fprintln(os.Stderr, "usage: peers [REGEXP]")
		os.Exit(2)
	}
	ran, failed := false, false
	for _, c := range slices.Concat(graphContests(), runtimeContests(), jobContests(), streamContests(), textContests(), bcnContests()) {
		if !slices.ContainsFunc([]string{c.name, c.peer, c.name + " " + c.peer, c.name + "\t" + c.peer}, filter.MatchString) {
			continue
		}
		ran = true
		if err := c.run(); err != nil {
			fmt.Fprintf(os.Stderr, "%s against %s: %v\n", c.name, c.peer, err)
			failed = true
		}
	}
	if !ran {
		fmt.Fprintf(os.Stderr, "no case matches %q\n", filter)
	}
	if failed || !ran {
		os.Exit(1)
	}
}

func (c contest) run() error {
	m, err := c.setup()
	if err != nil {
		return err
	}
	if m.close != nil {
		defer m.close()
	}
	runtime.GC()
	ours, theirs := newSide(m.ours, m.before, m.beforeOurs), newSide(m.theirs, m.before, m.beforeTheirs)
	for start := time.Now(); len(ours.samples) < fewestRounds || time.Since(start) < contestTime; {
		ours.samples = append(ours.samples, ours.sample())
		theirs.samples = append(theirs.samples, theirs.sample())
	}
	if err := m.check(); err != nil {
		return err
	}
	fmt.Printf("%s\t%s\t%.1f\t%.1f\t%.3f\n", c.name, c.peer, ours.median(), theirs.median(), theirs.median()/ours.median())
	return nil
}

type side struct {
	run     func()
	hooks   []func()
	repeats int
	samples []float64
}

// newSide warms a side up, and finds how often to repeat it in one sample.
func newSide(run func(), hooks ...func()) *side {
	s := &side{run: run, hooks: slices.DeleteFunc(hooks, func(hook func()) bool { return hook == nil }), repeats: 1}
	for s.sample(); len(s.hooks) == 0 && s.sample()*float64(s.repeats) < float64(shortestSample); {
		s.repeats *= 2
	}
	return s
}

// sample returns the nanoseconds of one run.
func (s *side) sample() float64 {
	for _, hook := range s.hooks {
		hook()
	}
	start := time.Now()
	for range s.repeats {
		s.run()
	}
	return float64(time.Since(start)) / float64(s.repeats)
}

func (s *side) median() float64 { return slices.Sorted(slices.Values(s.samples))[len(s.samples)/2] }
