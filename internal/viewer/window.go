//go:build gl && cgo

package viewer

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/quarry/quarry/simd"
)

const (
	degreesPerPixel = 0.3
	zoomPerNotch    = 0.85
	readoutPeriod   = 250 * time.Millisecond
)

var flightKeys = map[glfw.Key]simd.Vec3{
	glfw.KeyW: {Z: -1}, glfw.KeyS: {Z: 1}, glfw.KeyA: {X: -1}, glfw.KeyD: {X: 1}, glfw.KeyQ: {Y: -1}, glfw.KeyE: {Y: 1},
}

// A window shows a viewer, and steers it by mouse and keyboard.
type window struct {
	*glfw.Window
	viewer          *viewer
	overlay         *overlay
	x, y            float64 // of the pointer
	paused, readout bool
}

// openWindow makes a window's context current. Call glfw.Terminate to close it.
func openWindow(title string, s size) (*window, error) {
	if !findDisplay() {
		return nil, errors.New("there is no display to open a window on: set DISPLAY, or use --screenshot OUT.png")
	}
	glfw.WindowHint(glfw.ContextVersionMajor, 4)
	glfw.WindowHint(glfw.ContextVersionMinor, 1)
	glfw.WindowHint(glfw.OpenGLProfile, glfw.OpenGLCoreProfile)
	glfw.WindowHint(glfw.OpenGLForwardCompatible, glfw.True)
	glfw.WindowHint(glfw.Visible, glfw.False) // it would not answer while sources are cooked
	w, err := glfw.CreateWindow(s.X, s.Y, title, nil, nil)
	if w == nil {
		glfw.Terminate()
		return nil, errors.Join(errors.New("no driver offers a window with OpenGL 4.1: install your GPU's, or Mesa's "+
			"(Debian and Ubuntu: libglx-mesa0 libgl1-mesa-dri; Fedora: mesa-libGL mesa-dri-drivers)"), err)
	}
	w.MakeContextCurrent()
	glfw.SwapInterval(1)
	return &window{Window: w, readout: true}, nil
}

// findDisplay starts GLFW. Without a display Init only logs, and it is the next call that panics.
func findDisplay() (ok bool) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	defer func() { ok = recover() == nil && ok }()
	err := glfw.Init()
	glfw.DefaultWindowHints()
	return err == nil
}

// show draws frames until the window is closed.
func (w *window) show(v *viewer) (err error) {
	w.viewer = v
	if w.overlay, err = newOverlay(); err != nil {
		return err
	}
	w.SetKeyCallback(w.onKey)
	w.SetCursorPosCallback(w.onPointer)
	w.SetScrollCallback(func(_ *glfw.Window, _, notches float64) { v.steer().zoom(math.Pow(zoomPerNotch, notches)) })
	w.Show()
	w.x, w.y = w.GetCursorPos()

	last, written, frames := time.Now(), time.Now(), 0
	for !w.ShouldClose() {
		glfw.PollEvents()
		now := time.Now()
		if err := w.frame(now.Sub(last)); err != nil {
			return err
		}
		last, frames = now, frames+1
		if period := time.Since(written); period >= readoutPeriod {
			w.overlay.write(w.describe(period / time.Duration(frames)))
			written, frames = time.Now(), 0
		}
	}
	return nil
}

func (w *window) frame(elapsed time.Duration) error {
	v, start := w.viewer, time.Now()
	width, height := w.GetFramebufferSize()
	if width == 0 || height == 0 { // minimised
		glfw.WaitEventsTimeout(readoutPeriod.Seconds())
		return nil
	}
	if err := v.canvas.resize(width, height); err != nil {
		return err
	}
	w.fly(min(float32(elapsed.Seconds()), 0.1))
	if !w.paused {
		v.db.Animator().Advance(float32(elapsed.Seconds()))
	}
	if err := v.update(); err != nil {
		return err
	}
	if err := v.draw(); err != nil {
		return err
	}
	if scale, _ := w.GetContentScale(); w.readout {
		w.overlay.draw(v.canvas, max(int(scale+0.5), 1))
	}
	v.canvas.present()
	v.gpu.ReportFrame(time.Since(start))
	w.SwapBuffers()
	return nil
}

func (w *window) fly(seconds float32) {
	speed := float32(0.6)
	if w.GetKey(glfw.KeyLeftShift) == glfw.Press {
		speed *= 4
	}
	for key, direction := range flightKeys {
		if w.GetKey(key) == glfw.Press {
			w.viewer.steer().move(direction.Scale(speed * seconds))
		}
	}
}

func (w *window) onPointer(_ *glfw.Window, x, y float64) {
	dx, dy := x-w.x, y-w.y
	w.x, w.y = x, y
	held := func(b glfw.MouseButton) bool { return w.GetMouseButton(b) == glfw.Press }
	switch left := held(glfw.MouseButtonLeft); {
	case held(glfw.MouseButtonMiddle), left && w.GetKey(glfw.KeyLeftShift) == glfw.Press:
		_, height := w.GetSize()
		perPixel := 2 * math.Tan(radians(fieldOfView/2)) / float64(height)
		w.viewer.steer().move(simd.Vec3{X: float32(-dx * perPixel), Y: float32(dy * perPixel)})
	case left:
		w.viewer.steer().orbit(-dx*degreesPerPixel, dy*degreesPerPixel)
	case held(glfw.MouseButtonRight):
		w.viewer.steer().look(-dx*degreesPerPixel/2, dy*degreesPerPixel/2)
	}
}

func (w *window) onKey(_ *glfw.Window, key glfw.Key, _ int, action glfw.Action, _ glfw.ModifierKey) {
	if action != glfw.Press {
		return
	}
	switch v := w.viewer; key {
	case glfw.KeyF:
		v.frameScene()
	case glfw.KeyC:
		v.nextCamera()
	case glfw.KeyN:
		v.nextClip()
	case glfw.KeySpace:
		w.paused = !w.paused
	case glfw.KeyH:
		w.readout = !w.readout
	case glfw.KeyEscape:
		w.SetShouldClose(true)
	}
}

func (w *window) describe(frameTime time.Duration) []string {
	frame := fmt.Sprintf("frame   %.1f ms", frameTime.Seconds()*1000)
	return append(append([]string{frame}, w.viewer.describe()...),
		"", "drag orbit  wheel zoom  WASDQE fly", "F frame  C camera  N clip  H hide")
}
