package convert

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// crashed is the value of a panic, and where it began.
type crashed string

// withPlace adds to a panic's value the line that caused it. The deferred function that
// has recovered the value must call it.
func withPlace(cause any) crashed {
	if known, ok := cause.(crashed); ok {
		return known
	}
	const ours = 3 // runtime.Callers, withPlace and the deferred function
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(ours, callers[:])])
	frame, more := frames.Next()
	for more && (strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/runtime/")) {
		frame, more = frames.Next()
	}
	folder, file := path.Split(frame.File)
	return crashed(fmt.Sprintf("%v, at %s/%s:%d", cause, path.Base(folder), file, frame.Line))
}
