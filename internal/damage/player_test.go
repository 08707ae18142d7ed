package damage_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/export"
	"github.com/quarry/quarry/internal/facts"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

// small limits let a small input reach them.
var small = asset.Limits{Nodes: 1 << 10, Depth: 64, Bytes: 1 << 20}

// A player does with a database all that a game or a tool might. Any step may fail, but only politely.
type player struct {
	*db.DB
	t      testing.TB
	gpu    *db.GPU
	faults []error
}

func newPlayer(t testing.TB) *player {
	return &player{t: t, DB: dbtest.Open(t, db.Options{Limits: small, Jobs: jobs.Options{Workers: 1}})}
}

// ok reports whether there is no error. One that there is must be no recovered panic, and safe to print.
func (p *player) ok(err error) bool {
	if err != nil {
		p.faults = append(p.faults, err)
		require.NotRegexp(p.t, `runtime error|panic: `, err.Error())
		for line := range strings.SplitSeq(err.Error(), "\n") {
			require.Equal(p.t, line, names.Printable(line))
		}
	}
	return err == nil
}

// useAll loads, exports and plays every asset, and returns how many loaded.
func (p *player) useAll() (loaded int) {
	var handles []handle.Handle
	for _, info := range p.List("", "") {
		if h, err := p.Load(context.Background(), info.ID.String()); p.ok(err) {
			handles = append(handles, h)
			p.export(h)
		}
	}
	for _, h := range handles {
		if p.Scene().Type(h) == asset.SceneType.ID() {
			if top, err := p.Scene().Spawn(p.Scene().Root(), h); p.ok(err) {
				p.animate(top, handles)
			}
		}
	}
	p.play()
	return len(handles)
}

func (p *player) export(h handle.Handle) {
	facts.Of(p.DB, h).Write(io.Discard)
	p.Costs(h)
	d, err := p.Draft(h)
	if !p.ok(err) {
		return
	}
	switch p.Scene().Type(h) {
	case asset.MeshType.ID():
		if mesh, err := asset.ReadMesh(d); p.ok(err) {
			p.ok(export.NewOBJ(io.Discard).Add(mesh, simd.Identity().Affine()))
		}
	case asset.TextureType.ID():
		p.ok(export.PFM(io.Discard, asset.TextureType.Record(d), d.Parts[0]))
	case asset.AudioType.ID():
		sound := asset.AudioType.Record(d)
		p.ok(export.WAV(io.Discard, sound, sound.Data.In(d.Parts)))
	case asset.SceneType.ID(), asset.MaterialType.ID(), asset.AnimationGraphType.ID(), asset.ColliderType.ID(), asset.PhysicsMaterialType.ID():
		p.ok(text.Write(io.Discard, d, text.WriteOptions{}))
	}
}

// animate has an instance blend all the clips among some assets, and then run each graph.
func (p *player) animate(top handle.Handle, assets []handle.Handle) {
	player, err := p.Animator().Player(top)
	if !p.ok(err) || len(player.Clips()) == 0 {
		return
	}
	for _, h := range assets {
		if p.Scene().Type(h) == asset.AnimationType.ID() {
			_, err := player.BlendHandle(h, 0.5)
			p.ok(err)
		}
	}
	p.frame()
	for _, h := range assets {
		if graph := db.Get(p.DB, asset.AnimationGraphType, h); graph != nil && p.ok(player.Run(h)) {
			for _, parameter := range graph.Parameters.In(p.Tables(h)) {
				p.ok(player.Trigger(parameter.Name.Text(p.Tables(h))))
			}
		}
	}
}

// play runs some frames, without a device and with one, and then saves and restores all that there is.
func (p *player) play() {
	g := p.Scene()
	p.Settle()
	for range 3 {
		p.frame()
	}
	for _, instance := range g.All(asset.MeshInstanceType.ID()) {
		_, err := p.Animator().PosedVertices(nil, instance)
		p.ok(err)
	}
	if p.gpu == nil {
		var err error
		p.gpu, err = p.AttachGPU(&gputest.Device{Capacity: 16 << 20}, db.GPUOptions{})
		require.NoError(p.t, err)
	}
	for range 3 {
		p.Settle()
		p.frame()
	}
	p.Bill(g.Root(), db.Detail{})
	for _, top := range slices.Collect(g.Children(g.Root())) {
		if g.Has(top) {
			p.ok(p.WriteText(io.Discard, top, text.WriteOptions{}))
		}
	}
	if snapshot, err := g.Snapshot(g.Root()); p.ok(err) {
		if d, err := snapshot.Draft(); p.ok(err) {
			p.restored(g.Restore(g.Root(), d))
		}
	}
}

func (p *player) restored(r scenegraph.Restored, err error) {
	for _, err := range append(r.Vanished, err) {
		p.ok(err)
	}
	p.frame()
}

func (p *player) frame() {
	g := p.Scene()
	require.NoError(p.t, g.Check())
	p.Animator().Advance(0.4)
	p.Update()
	for _, event := range p.Events() {
		info, _ := p.Info(event.Asset)
		p.ok(info.Err)
	}
	require.NoError(p.t, g.Check())
	view := simd.Orthographic(100, 100, -100, 100)
	for node := range g.All(asset.CameraType.ID()) {
		view, _ = g.ViewProjection(node, 1)
	}
	var list scenegraph.DrawList
	var palette scenegraph.Palette
	g.Cull(&list, view.Frustum())
	for _, instance := range list.Instances {
		palette.Add(g, instance)
	}
	if g.Bounds(g.Root()); p.gpu != nil {
		p.gpu.See(&db.Picture{}, &list, db.Viewpoint{ViewProjection: view})
	}
}

// If the sound fixture stopped short somewhere, so would every input that is derived from it.
func TestTheFixtureGoesAllTheWay(t *testing.T) {
	p, drafts := newPlayer(t), everything(t)
	require.NoError(t, p.Mount(dbtest.Pak(t, 0, drafts...)))
	require.NoError(t, p.Verify())
	require.Equal(t, len(drafts), p.useAll())
	require.Empty(t, p.faults)
	for _, info := range p.Registry().Types() {
		stored := info.Storage != asset.RuntimeOnly && info.ID != asset.UnknownType.ID()
		require.Equal(t, stored, slices.ContainsFunc(drafts, func(d *asset.Draft) bool { return d.Type == info.Name }), info.Name)
	}
	require.Positive(t, p.gpu.Stats().Triangles)
}
