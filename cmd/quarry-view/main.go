//go:build gl && cgo

// Quarry-view shows a pak, a source file or a project folder, in a window or as a PNG.
// See docs/viewer.md, or run quarry-view --help.
package main

import (
	"os"
	"runtime"

	"github.com/quarry/quarry/internal/viewer"
)

// A window belongs to the main thread.
func init() { runtime.LockOSThread() }

func main() { os.Exit(viewer.Main()) }
