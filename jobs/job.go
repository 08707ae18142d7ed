// Package jobs is a work-stealing scheduler for frame work and streaming.
//
// Work from outside enters a global queue, ordered by [Priority]. A job's
// children go on its worker's deque. A worker takes from its own tail, then
// steals from another's head, then asks the global queue; it does all three for
// frame jobs before it considers a Stream job. Idle workers spin briefly and
// then use no CPU.
package jobs

import (
	"fmt"
	"runtime/debug"
)

// Priority orders the global queue: higher first, and equals in the order they
// came. Values beyond the named ones count as the nearest.
type Priority int8

// The priorities, in rising order. Normal is the zero value.
const (
	Low Priority = iota - 1
	Normal
	High
	Critical
)

// A Job is a function call to be made on some worker. It is copied when
// submitted, which allocates nothing once the queues have grown to fit.
type Job struct {
	// Run does the work. The Worker is valid only during the call and only on
	// the calling goroutine.
	Run func(w *Worker, arg int)
	// Arg is passed to Run, so that one function value serves many jobs.
	Arg int
	// Name labels the job in a trace and in a PanicError.
	Name string
	// Priority is the job's rank in the global queue. A deque ignores it: work
	// that has begun is finished first.
	Priority Priority
	// Stream marks long background work. It runs after all other jobs, on no
	// more workers than SetStreamers allows, and its children are Stream too.
	Stream bool
	// Fence, if not nil, counts the job from its submission until it returns.
	Fence *Fence
}

// A class separates frame work from Stream work. Each has its own queues.
type class uint8

const (
	frame class = iota
	stream
	classes
)

// admit checks a job, and counts it on its fence.
func (j *Job) admit() {
	if j.Run == nil {
		panic("jobs: Job.Run is nil")
	}
	if j.Fence != nil {
		j.Fence.add(1, j.class())
	}
}

func (j *Job) class() class {
	if j.Stream {
		return stream
	}
	return frame
}

// A task is what a worker needs of a job.
type task struct {
	run   func(*Worker, int)
	arg   int
	name  string
	fence *Fence
	// origin is the fence of the ancestor that brought this line of work to the
	// worker. It lets whoever waits for a stolen job help with its descendants.
	origin *Fence
}

// set goes field by field. A whole Job would be copied by wide loads, which stall
// on the narrow stores that have just made it.
func (t *task) set(j *Job, origin *Fence) {
	t.run, t.arg, t.name, t.fence, t.origin = j.Run, j.Arg, j.Name, j.Fence, origin
}

// serves reports whether one who waits for f may run t. A nil f stands for a
// worker that waits for nothing and may run anything.
func (t *task) serves(f *Fence) bool {
	return f == nil || t.fence == f || t.origin == f
}

// A PanicError reports that a job or a loop body panicked.
type PanicError struct {
	Job   string // the job's Name
	Value any    // what was passed to panic; nil for runtime.Goexit
	Stack []byte // the goroutine's stack at the panic
}

func newPanicError(job string, value any) *PanicError {
	return &PanicError{Job: job, Value: value, Stack: debug.Stack()}
}

// Error names the job and the cause, without the stack.
func (e *PanicError) Error() string {
	who := "a job"
	if e.Job != "" {
		who = fmt.Sprintf("job %q", e.Job)
	}
	if e.Value == nil {
		return who + " called runtime.Goexit"
	}
	return fmt.Sprintf("%s panicked: %v", who, e.Value)
}

// Unwrap returns Value if it is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}
