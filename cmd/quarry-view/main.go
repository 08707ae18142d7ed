//go:build gl && cgo

// Quarry-view shows a pak, a source file or a project folder, in a window or as a PNG.
// See docs/viewer.md, or run quarry-view --help.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/quarry/quarry/internal/viewer"
)

// A window belongs to the main thread.
func init() { runtime.LockOSThread() }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process
	os.Exit(viewer.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
