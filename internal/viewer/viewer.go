//go:build gl && cgo

package viewer

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"time"
	"unsafe"

	"github.com/go-gl/gl/v4.1-core/gl"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/opengl"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/profile"
)

// tolerance is how far a level of detail may stray, in pixels. At a whole one, which
// suits a game, the windows of a distant house sink into its walls.
const tolerance = 0.25

// A viewer shows one scene of a database. Each frame is an update and then a draw.
// It belongs to the thread of its OpenGL context.
type viewer struct {
	db       *db.DB
	editor   *editor.Editor // nil unless sources are shown
	device   *opengl.Device
	gpu      *db.GPU
	renderer *renderer
	canvas   *canvas

	scene, clip string
	root        handle.Handle
	camera      camera
	cameraNode  handle.Handle // the scene's camera that is used instead, or zero

	warn   func(error)
	failed []handle.Handle // at some time
}

// newViewer opens a database that uploads to the current context. Close the viewer before the context.
func newViewer(procAddress func(string) unsafe.Pointer, budget profile.Budget, size image.Point, warn func(error)) (*viewer, error) {
	device, err := opengl.New(procAddress, opengl.Options{})
	if err != nil {
		return nil, err
	}
	d, err := db.Open(db.Options{})
	if err != nil {
		device.Close()
		return nil, err
	}
	d.SetProfile(budget)
	v := &viewer{db: d, device: device, warn: warn, canvas: newCanvas(), camera: camera{yaw: 30, pitch: 22}}
	if v.gpu, err = d.AttachGPU(device, db.GPUOptions{Tolerance: tolerance}); err == nil {
		v.renderer = newRenderer(d, v.gpu)
	}
	if err := errors.Join(err, v.canvas.resize(size.X, size.Y)); err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

func (v *viewer) close() {
	if v.editor != nil {
		v.editor.Close()
	}
	v.db.Close() // before the device, since it frees its objects there
	v.device.Close()
}

// spawn makes the scene's nodes at once. Its meshes and textures stream in over the next frames.
func (v *viewer) spawn(scene string) (err error) {
	v.scene = scene
	if v.root, err = v.db.Spawn(scene); err == nil {
		v.advance()
		v.frameScene()
	}
	return err
}

// advance publishes loads and saved files, uploads a frame's worth, poses the scene, and hears the news.
func (v *viewer) advance() {
	v.db.Update()
	for _, e := range v.db.Events() {
		if e.Kind == db.AssetFailed && !slices.Contains(v.failed, e.Asset) {
			v.failed = append(v.failed, e.Asset)
		}
	}
	if v.editor == nil {
		return
	}
	for _, e := range v.editor.Events() {
		if e.Err != nil {
			v.warn(e.Err)
		} else {
			v.fitLights()
		}
	}
}

// update advances the database, and plans what to draw.
func (v *viewer) update() error {
	v.advance()
	v.renderer.plan.see(v.view(), v.canvas.size().Y)
	return v.gpu.Err()
}

// draw renders what the last update planned.
func (v *viewer) draw() error {
	if err := v.renderer.draw(v.canvas, v.view()); err != nil {
		return err
	}
	if code := v.device.GetError(); code != gl.NO_ERROR {
		return fmt.Errorf("drawing %s: OpenGL error %#04x", v.scene, code)
	}
	return nil
}

// settle updates until there is nothing left to load or to upload, as behind a loading screen.
func (v *viewer) settle() error {
	// The governor acts on a view some frames after it has seen it.
	const calmFrames = 32
	v.gpu.SetUploadBudget(gpu.Budget{Bytes: 64 << 20, Time: 100 * time.Millisecond})
	defer v.gpu.SetUploadBudget(gpu.Budget{})
	for calm := 0; calm < calmFrames; calm++ {
		if err := v.update(); err != nil {
			return err
		}
		if v.db.Metrics().States[db.Loading] > 0 || !v.gpu.Settled() {
			calm = 0
			time.Sleep(time.Millisecond)
		}
	}
	return nil
}

// failures returns why each asset that is drawn as a placeholder could not be loaded.
func (v *viewer) failures() error {
	var errs []error
	for _, h := range v.failed {
		if info, _ := v.db.Info(h); info.Err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", info.Name, info.Err))
		}
	}
	return errors.Join(errs...)
}

// describe returns the lines of the readout.
func (v *viewer) describe() []string {
	const mebibyte = float64(profile.MiB)
	m, g := v.db.Metrics(), v.gpu.Stats()
	lines := []string{
		fmt.Sprintf("drawn   triangles %d, calls %d", g.Triangles, len(v.renderer.plan.seen)),
		fmt.Sprintf("memory  CPU %.1f MiB, GPU %.1f MiB", float64(m.Bytes)/mebibyte, float64(g.Bytes)/mebibyte),
		fmt.Sprintf("assets  %d ready, %d loading, %d failed", m.States[db.Ready], m.States[db.Loading], m.States[db.Failed]),
	}
	if g.Pressure > 1 {
		lines = append(lines, fmt.Sprintf("budget  %.0f%% wanted: detail is lowered", 100*g.Pressure))
	}
	if v.clip != "" {
		lines = append(lines, "clip    "+v.clip)
	}
	if v.editor != nil {
		if problems := v.editor.Problems(); problems != nil {
			lines = append(lines, fmt.Sprintf("error   %.120s", printable(problems[0].Error())))
		}
	}
	return lines
}
