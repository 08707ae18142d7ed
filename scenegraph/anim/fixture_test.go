package anim_test

import (
	"context"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/gltf"
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/scenegraph/anim"
	"github.com/quarry/quarry/simd"
)

// corpus is the folder of public sample models, or "" to leave out the cases that need them.
var corpus = os.Getenv("QUARRY_CORPUS")

const (
	corpusKnight = "game/characters/Knight.glb"
	corpusTorch  = "game/dungeon/gltf/torch_lit.gltf.glb"
)

// imported returns the assets of some files in a folder.
func imported(t testing.TB, folder string, files ...string) (drafts []*asset.Draft) {
	project := &loaders.Project{FS: os.DirFS(folder), Root: folder, Loaders: loaders.Set{gltf.Loader, images.Loader}}
	for _, file := range files {
		drafts = append(drafts, loadtest.Load(t, project, file).Drafts...)
	}
	return drafts
}

func key(node string) asset.Key { return asset.KeyOf("node/" + node) }

// ramp is a linear channel from 0 to 1 s.
func ramp(node string, target asset.Target, values ...float32) asset.ChannelData {
	return asset.ChannelData{Node: key(node), Target: target, Times: []float32{0, 1}, Values: values}
}

// slide moves a node along X.
func slide(node string, from, to float32) asset.ChannelData {
	return ramp(node, asset.PositionTarget, from, 0, 0, to, 0, 0)
}

// turn rotates a node about Z, in degrees.
func turn(node string, from, to float64) asset.ChannelData {
	a, b := simd.Euler(0, 0, from), simd.Euler(0, 0, to)
	return ramp(node, asset.RotationTarget, a.X, a.Y, a.Z, a.W, b.X, b.Y, b.Z, b.W)
}

func clip(name string, channels ...asset.ChannelData) *asset.Draft {
	return must(asset.AnimationDraft(channels)).As(asset.Named(name))
}

// withClips returns the assets of a scene that plays each clip by the name of its draft.
func withClips(name string, scene *asset.SceneData, clips ...*asset.Draft) []*asset.Draft {
	for _, c := range clips {
		scene.Clips = append(scene.Clips, asset.Clip{Name: c.Name, Animation: c.Dep()})
	}
	return append([]*asset.Draft{must(scene.Draft()).As(asset.Named(name))}, clips...)
}

// puppet returns the assets of "puppet.scene", which has the nodes "a", at X = 100, and "b" under it.
func puppet(clips ...*asset.Draft) []*asset.Draft {
	scene := asset.NewScene()
	a := scene.Add(asset.Node{Name: "a", Key: key("a"), Local: simd.At(100, 0, 0)})
	scene.Add(asset.Node{Parent: a, Name: "b", Key: key("b"), Local: simd.Identity()})
	return withClips("puppet.scene", scene, clips...)
}

// smallKnight returns the assets of "knight.scene" and "torch.prefab". The knight's
// body has two morphs and three vertices: on the hips, between the joints, and rigid.
func smallKnight(t testing.TB) []*asset.Draft {
	body := must((&asset.MeshData{
		Submeshes: make([]asset.SubmeshData, 1),
		Morphs:    []asset.MorphData{{Name: "fat", Weight: 0.25}, {Name: "tall"}},
		Levels: []asset.Geometry{{Indices: [][]uint32{{0, 1, 2}}, Streams: []asset.Stream{
			{Semantic: asset.Position, Width: 3, Values: []float32{0, 1, 0, 2, 1, 0, 0, 0, 1}},
			{Semantic: asset.Joints, Width: 4, Component: asset.Uint16, Values: []float32{0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0}},
			{Semantic: asset.Weights, Width: 4, Values: []float32{1, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 0, 0, 0}},
			{Semantic: asset.Position, Morph: 1, Width: 3, Values: []float32{0, 0, 4, 0, 0, 4, 0, 0, 4}},
			{Semantic: asset.Position, Morph: 2, Width: 3, Values: []float32{0, 0, 0, 0, 2, 0, 0, 0, 0}},
		}}},
	}).Draft()).As(asset.Named("body"))
	skin, record := asset.SkinType.New()
	record.Joints = asset.Append(&skin.Tables, []asset.Key{key("hips"), key("handslot.r")})
	record.InverseBinds = asset.Append(&skin.Tables, []simd.Affine{simd.At(0, -1, 0).Affine(), simd.At(-1, -1, 0).Affine()})
	skin, blade := skin.As(asset.Named("skin")), dbtest.Mesh(t, "blade")

	scene := asset.NewScene()
	add := func(parent uint32, name string, local simd.Transform, assets ...asset.Attachment) uint32 {
		return scene.Add(asset.Node{Parent: parent, Name: name, Key: key(name), Local: local, Assets: assets})
	}
	hand := add(add(0, "hips", simd.At(0, 1, 0)), "handslot.r", simd.At(1, 0, 0))
	add(hand, "1H_Sword", simd.Identity(), asset.Attachment{Asset: blade.Dep()})
	add(hand, "2H_Sword", simd.Identity(), asset.Attachment{Asset: blade.Dep()})
	add(0, "body", simd.Identity(), asset.Attachment{Asset: body.Dep(), Skin: skin.Dep()})
	drafts := withClips("knight.scene", scene,
		clip("Idle", turn("hips", -5, 5), ramp("body", asset.WeightsTarget, 0, 0, 1, 0.5)),
		clip("Walking_A", slide("hips", 0, 3), turn("hips", 20, -20), turn("handslot.r", 0, 120)),
		clip("Cheer", turn("handslot.r", 90, 170), ramp("handslot.r", asset.ScaleTarget, 1, 1, 1, 2, 2, 2)))
	drafts = append(drafts, body, skin, blade)
	return append(drafts, dbtest.Text(t, "torch.prefab", `(prefab (transform "flame" (position 0 1 0) (mesh "blade")))`)...)
}

// A stage is a database with one instance, whose assets have loaded.
type stage struct {
	*db.DB
	t      testing.TB
	root   handle.Handle
	player *anim.Player
}

// newStage spawns the first draft.
func newStage(t testing.TB, drafts ...*asset.Draft) *stage {
	return stageIn(t, dbtest.With(t, drafts...), drafts[0].Name)
}

func stageIn(t testing.TB, d *db.DB, scene string) *stage {
	load(t, d, scene)
	root := dbtest.Spawn(t, d, scene)
	return &stage{d, t, root, must(d.Animator().Player(root))}
}

func load(t testing.TB, d *db.DB, name string) handle.Handle {
	h, err := d.Load(context.Background(), name)
	require.NoError(t, err)
	return h
}

func frame(d *db.DB, seconds float32) {
	d.Animator().Advance(seconds)
	d.Update()
}

func (s *stage) frame(seconds float32)            { frame(s.DB, seconds) }
func (s *stage) node(name string) handle.Handle   { return dbtest.Node(s.t, s.DB, s.root, name) }
func (s *stage) local(name string) simd.Transform { return s.Scene().Local(s.node(name)) }
func (s *stage) x(name string) float32            { return s.local(name).Position.X }

// angle returns a node's rotation about Z, in degrees.
func (s *stage) angle(name string) float64 {
	q := s.local(name).Rotation
	return 2 * math.Atan(float64(q.Z/q.W)) * 180 / math.Pi
}

func (s *stage) mesh(name string) (instance handle.Handle) {
	for instance = range s.Scene().Children(s.node(name)) {
		break
	}
	return instance
}

func (s *stage) refs(name string) int {
	info, _ := s.Info(dbtest.Find(s.t, s.DB, name))
	return info.Refs
}
