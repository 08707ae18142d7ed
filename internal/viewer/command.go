//go:build gl && cgo

package viewer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/quarry/quarry/internal/egl"
)

// Main carries out the process's command line, and returns its exit status: 0 if done, 1 for
// bad input or a failure, 2 for bad usage. To open a window it must be on the main thread.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process
	return run(ctx, os.Args[1:], os.Stdout, os.Stderr)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	say := func(prefix string, err error) {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(stderr, prefix+printable(line))
		}
	}
	f, err := parse(args, stdout)
	if f != nil {
		err = f.run(ctx, func(warning error) { say("warning: ", warning) })
	}
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(usageError)):
		say("quarry-view: ", err)
		fmt.Fprintln(stderr, `Run "quarry-view --help" for usage and examples.`)
		return 2
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "quarry-view: interrupted")
	default:
		say("", err)
	}
	return 1
}

func (f *flags) run(ctx context.Context, warn func(error)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("quarry-view: internal error, please report it: %v", cause)
		}
	}()
	p, err := findProfile(f.Profile)
	if err != nil {
		return err
	}

	// The context comes first, so that a missing driver is not found only after cooking.
	procAddress, show := egl.ProcAddress, f.screenshot
	if f.Screenshot != "" {
		headless, err := egl.Open()
		if err != nil {
			return err
		}
		defer headless.Close()
	} else {
		w, err := openWindow(printable(filepath.Base(f.Source))+" - quarry-view", f.Size)
		if err != nil {
			return err
		}
		defer glfw.Terminate()
		procAddress, show = glfw.GetProcAddress, w.show
	}

	path, discard, err := f.pak(ctx, p, warn)
	if err != nil {
		return err
	}
	defer discard()
	v, err := newViewer(procAddress, p.Budget, image.Point(f.Size))
	if err != nil {
		return err
	}
	defer v.close()
	scene, err := f.mount(v.db, path, warn)
	if err != nil {
		return err
	}
	if err := f.stage(ctx, v, scene); err != nil {
		return err
	}
	return errors.Join(show(ctx, v), v.failures())
}

// stage spawns the scene, and sets the clip, the camera and the exposure.
func (f *flags) stage(ctx context.Context, v *viewer, scene string) error {
	if err := v.spawn(scene); err != nil {
		return err
	}
	if err := v.play(f.Play, f.Time); err != nil {
		return err
	}
	if f.Screenshot != "" { // what is framed is the pose, which needs its clips
		if err := v.settle(ctx); err != nil {
			return err
		}
		v.frameScene()
	}
	v.renderer.stops = f.Exposure
	switch {
	case f.Camera != "":
		return v.useCamera(f.Camera)
	case f.Eye != nil:
		target := v.camera.target
		if f.Target != nil {
			target = f.Target.Vec3
		}
		v.camera = lookAt(f.Eye.Vec3, target)
		if d := float64(v.camera.distance); d == 0 || math.IsInf(d, 0) {
			return usageError{errors.New("--eye: it must be some way from the target")}
		}
	}
	return nil
}

// screenshot waits until the scene is whole, and writes one frame as a PNG.
func (f *flags) screenshot(ctx context.Context, v *viewer) error {
	if err := v.settle(ctx); err != nil {
		return err
	}
	if err := v.draw(); err != nil {
		return err
	}
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, v.canvas.read()); err != nil {
		return err
	}
	return os.WriteFile(f.Screenshot, file.Bytes(), 0o666)
}

// printable replaces what a terminal would obey instead of showing.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, s)
}
