package cook

import (
	"time"

	"github.com/quarry/quarry/cook/internal/workers"
)

// The defaults of [Processes.TimeLimit] and [Processes.MemoryLimit].
const (
	DefaultTimeLimit         = 10 * time.Minute
	DefaultMemoryLimit int64 = 8 << 30
)

// Processes has sources converted in child processes. A converter that crashes or
// passes a limit is then tried once more, and after that fails only its own source.
// A child is started only when there is work for it, and never outlives its parent.
type Processes struct {
	// Command is a program, with its arguments, that calls [Serve] with the build's
	// loaders and registry. If it does not, the build warns and converts by itself.
	Command     []string
	TimeLimit   time.Duration // for one source; the default is DefaultTimeLimit
	MemoryLimit int64         // bytes that one child may hold; the default is DefaultMemoryLimit

	// Reproduce, if set, gives a command line that converts one file of a project again, from
	// absolute paths. It goes into the error for a converter that has crashed.
	Reproduce func(root, path string) string
}

// Serve makes this process a child that converts for its parent, with o's loaders and
// registry. It exits when the parent has no more use for it, so it returns only a failure.
func Serve(o Options) error {
	return workers.Serve(func(s workers.Setup) workers.Runner {
		return newEngineWithin(Options{Loaders: o.Loaders, Registry: o.Registry, Jobs: s.Jobs, Cache: s.Cache}, s.Memory)
	})
}
