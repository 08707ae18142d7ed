//go:build gl && cgo

package viewer

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/go-gl/glfw/v3.3/glfw"
	"golang.org/x/term"

	"github.com/quarry/quarry/internal/atomicfile"
	"github.com/quarry/quarry/internal/egl"
)

// Main carries out the process's command line, and returns its exit status: 0 if done, 1 for
// bad input or a failure, 2 for bad usage. To open a window it must be on the main thread.
func Main() int { return run(os.Args[1:], os.Stdout, os.Stderr) }

func run(args []string, stdout, stderr io.Writer) int {
	say := func(prefix string, err error) {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(stderr, prefix+printable(line))
		}
	}
	f, err := parse(args, stdout)
	if f != nil {
		err = f.run(func(warning error) { say("warning: ", warning) }, announce(stderr, f.Source))
	}
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(usageError)):
		say("quarry-view: ", err)
		fmt.Fprintln(stderr, `Run "quarry-view --help" for usage and examples.`)
		return 2
	default:
		say("", err)
	}
	return 1
}

// announce tells a terminal what is being waited for, unless that is done within a second.
func announce(stderr io.Writer, source string) (done func()) {
	timer := time.AfterFunc(time.Second, func() {
		if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			fmt.Fprintf(file, "loading %s...\n", printable(source))
		}
	})
	return func() { timer.Stop() }
}

func (f *flags) run(warn func(error), loaded func()) (err error) {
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

	v, err := newViewer(procAddress, p.Budget, image.Point(f.Size), warn)
	if err != nil {
		return err
	}
	defer v.close()
	scene, err := f.mount(v, p)
	if err != nil {
		return err
	}
	if err := f.stage(v, scene); err != nil {
		return err
	}
	loaded()
	return errors.Join(show(v), v.failures())
}

// stage spawns the scene, and sets the clip, the camera and the exposure.
func (f *flags) stage(v *viewer, scene string) error {
	if err := v.spawn(scene); err != nil {
		return err
	}
	if err := v.play(f.Play, f.Time); err != nil {
		return err
	}
	if f.Screenshot != "" { // what is framed is the pose, which needs its clips
		if err := v.settle(); err != nil {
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

// screenshot waits until the scene is whole, and writes one frame as a PNG, all or nothing.
func (f *flags) screenshot(v *viewer) error {
	if err := v.settle(); err != nil {
		return err
	}
	if err := v.draw(); err != nil {
		return err
	}
	picture := v.canvas.read()
	if bytes.Equal(picture.Pix[4:], picture.Pix[:len(picture.Pix)-4]) { // each pixel is like the next
		v.warn(fmt.Errorf("%s is blank: the scene may be empty, transparent or facing away, so try --eye", f.Screenshot))
	}
	return atomicfile.Write(f.Screenshot, func(file *os.File) error {
		return (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(file, picture)
	})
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
