//go:build gl && cgo

package viewer

import (
	"fmt"
	"math"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/simd"
)

// bounds returns the box of the scene as it is posed, or a small one if it has no size.
func (v *viewer) bounds() simd.Box {
	box := v.db.Scene().Bounds(v.root)
	if box.Empty() {
		box = simd.Box{}
	}
	if size := box.Extent().Length(); size == 0 || size > math.MaxFloat32 {
		one := simd.Vec3{X: 1, Y: 1, Z: 1}
		box = simd.Box{Min: box.Center().Sub(one), Max: box.Center().Add(one)}
	}
	return box
}

// fitLights fits the exposure and the shadows to the scene as it now is.
func (v *viewer) fitLights() {
	box := v.bounds()
	v.renderer.whole = simd.Sphere{Center: box.Center(), Radius: 1.1 * box.Extent().Length()}
}

// frameScene brings the whole scene into view.
func (v *viewer) frameScene() {
	v.fitLights()
	v.steer().frame(v.bounds(), v.canvas.aspect())
}

// view returns what the free camera sees, or the scene's camera if one is in use.
func (v *viewer) view() view {
	graph := v.db.Scene()
	for child := range graph.Children(v.cameraNode) {
		if lens := db.Get(v.db, asset.CameraType, child); lens != nil {
			pose := graph.World(v.cameraNode)
			return viewFrom(pose, *lens, v.canvas.aspect(), v.distanceToScene(pose.Column(3)))
		}
	}
	return v.camera.view(v.canvas.aspect())
}

func (v *viewer) distanceToScene(eye simd.Vec3) float32 {
	return max(v.renderer.whole.Center.Sub(eye).Length(), v.renderer.whole.Radius/4)
}

// steer returns the free camera, which takes over from where a camera of the scene stands.
func (v *viewer) steer() *camera {
	if v.cameraNode != 0 {
		from := v.view()
		v.camera, v.cameraNode = lookAt(from.eye, from.focus.Center), 0
	}
	return &v.camera
}

func (v *viewer) cameraNodes() (nodes []handle.Handle) {
	for node := range v.db.Scene().All(asset.CameraType.ID()) {
		nodes = append(nodes, node)
	}
	return nodes
}

// useCamera looks through the camera whose node has the given name or path.
func (v *viewer) useCamera(name string) error {
	graph := v.db.Scene()
	var known []string
	for _, node := range v.cameraNodes() {
		if name == graph.Name(node) || name == graph.Path(node) {
			v.cameraNode = node
			return nil
		}
		known = append(known, graph.Name(node))
	}
	advice := "it has none, so use --eye and --target"
	if known != nil {
		advice = names.Suggest(name, known)
	}
	return fmt.Errorf("%s has no camera %q: %s", v.scene, name, advice)
}

func (v *viewer) nextCamera() {
	if nodes := v.cameraNodes(); nodes != nil {
		v.cameraNode = after(nodes, v.cameraNode)
	}
}

// play starts a clip, unless that is "", and moves all that is playing on by some seconds.
func (v *viewer) play(clip string, seconds float32) error {
	if clip != "" {
		player, err := v.db.Animator().Player(v.root)
		if err == nil {
			_, err = player.Play(clip)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", v.scene, err)
		}
	}
	v.clip = clip
	v.db.Animator().Advance(seconds)
	return nil
}

func (v *viewer) nextClip() {
	if player, err := v.db.Animator().Player(v.root); err == nil && len(player.Clips()) > 0 {
		next := after(player.Clips(), v.clip)
		if _, err := player.CrossFade(next, 0.2); err == nil {
			v.clip = next
		}
	}
}

// after returns the item that follows one in a ring, or the first if it is not there.
func after[T comparable](ring []T, item T) T { return ring[(slices.Index(ring, item)+1)%len(ring)] }
