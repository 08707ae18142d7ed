package cli

import (
	"errors"
	"os"
	"time"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

// childArgument, alone, makes the program a converter process.
const childArgument = "convert-for-parent"

// serveParent returns an exit status only after a failure.
func serveParent(p Program) int {
	writeErrors(os.Stderr, "quarry: ", cook.Serve(cook.Options{Loaders: p.Loaders, Registry: p.Registry}))
	return failed
}

// machineFlags say how conversions may use this machine. None changes a pak.
type machineFlags struct {
	NoCache     bool          `help:"Neither read nor write the cache."`
	CacheLimit  cacheLimit    `default:"10GiB" env:"QUARRY_CACHE_LIMIT" placeholder:"SIZE" help:"The most to keep in the cache (default 10GiB)."`
	TimeLimit   time.Duration `default:"10m" placeholder:"TIME" help:"How long one source may take to convert (default 10m)."`
	MemoryLimit profile.Bytes `default:"8GiB" placeholder:"SIZE" help:"The most memory for one converter process (default 8GiB)."`
	InProcess   bool          `help:"Convert without child processes or limits, as for a debugger."`
}

// A cacheLimit may be empty, as scripts leave a variable that they mean to unset.
type cacheLimit profile.Bytes

func (l *cacheLimit) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*l = cacheLimit(cook.DefaultCacheLimit)
		return nil
	}
	return (*profile.Bytes)(l).UnmarshalText(text)
}

// equip gives options the cache and the processes. Again is the arguments, beyond a file
// and its root, that convert it in the same way.
func (f *machineFlags) equip(in *invocation, o *cook.Options, again ...string) error {
	if f.CacheLimit <= 0 || f.TimeLimit <= 0 || f.MemoryLimit <= 0 {
		return usageError{errors.New("--cache-limit, --time-limit and --memory-limit must each be more than nothing")}
	}
	if !f.NoCache && in.Cache != nil {
		var err error
		if o.Cache, err = in.Cache(); err != nil {
			writeErrors(in.Stderr, "warning: ", err)
		}
		o.CacheLimit = int64(f.CacheLimit)
	}
	if f.InProcess || in.Executable == "" {
		return nil
	}
	if f.TimeLimit != cook.DefaultTimeLimit {
		again = append(again, "--time-limit="+f.TimeLimit.String())
	}
	if memory, _ := f.MemoryLimit.MarshalText(); int64(f.MemoryLimit) != cook.DefaultMemoryLimit {
		again = append(again, "--memory-limit="+string(memory))
	}
	o.Processes = &cook.Processes{
		Command: []string{in.Executable, childArgument}, TimeLimit: f.TimeLimit, MemoryLimit: int64(f.MemoryLimit),
		Reproduce: func(root, path string) string {
			return names.CommandLine(append([]string{in.Executable, "check", path, "--root", root, "--no-cache"}, again...)...)
		},
	}
	return nil
}
