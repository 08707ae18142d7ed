//go:build cgo

package capi

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/gpu"
	"github.com/quarry/quarry/gpu/gputest"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/scenegraph"
	"github.com/quarry/quarry/simd"
)

// A scribe does through the Go API what testdata/transcript.c does through the C one.
type scribe struct {
	strings.Builder
	t *testing.T
	d *db.DB
	g *scenegraph.Graph
}

func hash[T any](items ...T) string {
	h := fnv.New32a()
	h.Write(raw.Bytes(items))
	return fmt.Sprintf("%08x", h.Sum32())
}

func bit(b bool) int { return map[bool]int{true: 1}[b] }

func (s *scribe) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

func (s *scribe) name(h handle.Handle) string { return s.g.Name(h) + s.d.Identify(h).Name }

func (s *scribe) list(typeName string) (assets []handle.Handle) {
	for _, info := range s.d.List("", typeName) {
		assets = append(assets, dbtest.Find(s.t, s.d, info.Name))
	}
	return assets
}

func (s *scribe) assets() {
	for _, h := range s.list("") {
		_, err := s.d.Load(s.t.Context(), s.name(h))
		require.NoError(s.t, err)
		info, _ := s.d.Info(h)
		tables := s.d.Tables(h)
		s.printf("%s in %s: type %d, id %s, %d bytes, tables %s", info.Name, info.Pak, cTypes[s.g.Type(h)], hash(info.ID), info.Bytes, hash(tables...))
		for _, part := range s.d.Parts(h) {
			s.printf(", %s", hash(part...))
		}
		s.printf("\n")
		if m := db.Get(s.d, asset.MeshType, h); m != nil {
			s.printf(" stride %d, top %.3f, slot %s\n", m.Stride, m.Bounds.Max.Y, m.Submeshes.In(tables)[0].Slot.Text(tables))
			for _, l := range m.Levels.In(tables) {
				s.printf(" level of %d vertices, %d indices first\n", l.VertexCount, l.Ranges.In(tables)[0].Count)
			}
		}
		if m := db.Get(s.d, asset.MaterialType, h); m != nil {
			s.printf(" red %.3f, roughness %.3f\n", m.BaseColor[0], m.Roughness)
			for _, b := range m.Textures.In(tables) {
				s.printf(" slot %d: %s\n", b.Slot, s.name(s.d.Dep(h, b.Texture)))
			}
		}
	}
}

func (s *scribe) nodes() {
	for h := range s.g.Walk(s.g.Root()) {
		s.printf("%s under %s: %d children, %s %s %s\n", s.name(h), s.name(s.g.Parent(h)), len(slices.Collect(s.g.Children(h))),
			hash(s.g.Local(h)), hash(s.g.World(h)), hash(s.g.Bounds(h)))
	}
}

func (s *scribe) batch(l scenegraph.Look, worlds []simd.Affine, instance handle.Handle) {
	s.printf("%s %d in %s: %d from %s, skinned %d, mirrored %d, %s %s\n", s.name(l.Mesh), l.Submesh, s.name(l.Material), len(worlds),
		s.name(s.g.Parent(instance)), bit(l.Skinned), bit(l.Mirrored), hash(worlds...), hash(s.g.JointMatrices(nil, instance)...))
}

func (s *scribe) cull(frustum simd.Frustum) {
	var list scenegraph.DrawList
	s.g.Cull(&list, frustum)
	s.printf("%d batches of %d instances\n", len(list.Batches), len(list.Worlds))
	for _, b := range list.Batches {
		s.batch(b.Look, list.Worlds[b.First:][:b.Count], list.Instances[b.First])
	}
}

func (s *scribe) see(g *db.GPU, device *gputest.Device, from db.Viewpoint) {
	for s.d.Update(); !g.Settled(); s.d.Update() {
		time.Sleep(200 * time.Microsecond)
	}
	buffer := func(o gpu.Object) string {
		if o == 0 {
			return "00000000"
		}
		return hash(device.ReadBuffer(o)...)
	}
	var list scenegraph.DrawList
	var p db.Picture
	s.g.Cull(&list, from.ViewProjection.Frustum())
	g.See(&p, &list, from)
	s.printf("%d batches of %d instances\n", len(p.Draws), len(p.Worlds))
	for _, draw := range p.Draws {
		s.batch(draw.Look, p.Worlds[draw.First:][:draw.Count], p.Instances[draw.First])
		m := draw.Buffers
		s.printf(" level %d, showing %d, topology %d, %d of %d bytes from %d, %d of %d bytes, %d morphs of %d, %s %s %s %s\n",
			m.Level, draw.Showing, draw.Topology, draw.Indices.Count, draw.IndexSize, draw.Indices.First,
			m.Record.Levels.In(m.Tables)[m.Level].VertexCount, m.Record.Stride, m.Record.Morphs.Count, m.Record.MorphWidth,
			hash(m.Record.Attributes.In(m.Tables)...), buffer(m.Vertices), buffer(m.Indices), buffer(m.Deltas))
	}
	for _, h := range s.list("Texture") {
		t, showing := g.Texture(h)
		var pixels []byte
		for mip := range t.Spec.Mips {
			pixels = append(pixels, device.ReadTexture(t.Object, t.Spec, mip)...)
		}
		s.printf("%s: format %d, sRGB %d, %dx%d, %d mips from %d, showing %d, %s\n",
			s.name(h), t.Spec.Format, bit(t.Spec.SRGB), t.Spec.Width, t.Spec.Height, t.Spec.Mips, t.Mip, showing, hash(pixels...))
	}
}

// transcript needs the paks in the working folder.
func transcript(t *testing.T) string {
	d := dbtest.Open(t, db.Options{}, "level.pak", "extras.pak")
	s := &scribe{t: t, d: d, g: d.Scene()}
	s.assets()

	level, yard := dbtest.Spawn(t, d, "level.glb"), dbtest.Spawn(t, d, "yard.scene")
	guard := dbtest.Node(t, d, yard, "guard")
	s.g.SetLocal(dbtest.Node(t, d, level, "Crane"),
		simd.Transform{Position: simd.Vec3{X: 1, Y: 2, Z: 3}, Rotation: simd.Quat{Y: 0.6, W: 0.8}, Scale: simd.Vec3{X: -1, Y: 2, Z: 1}})
	require.NoError(t, s.g.Reparent(guard, dbtest.Node(t, d, level, "Floor"), scenegraph.KeepWorld))
	play := func(node handle.Handle, clip string, speed float32) {
		player, err := d.Animator().Player(node)
		require.NoError(t, err)
		track, err := player.Play(clip)
		require.NoError(t, err)
		track.SetSpeed(speed)
	}
	play(level, "Swing", 1)
	play(guard, "Lean", 0.5)
	d.Animator().Advance(0.75)
	d.Update()
	s.nodes()

	camera, err := s.g.ViewProjection(dbtest.Node(t, d, level, "Camera"), 1.5)
	require.NoError(t, err)
	for _, frustum := range []simd.Frustum{camera.Frustum(), {}, camera.Frustum()} {
		s.cull(frustum)
	}

	from := db.Viewpoint{ViewProjection: camera, Height: 360}
	full, plain := new(gputest.Device), &gputest.Device{Lacks: func(t gpu.TextureSpec) bool { return t.Format.Compressed() }}
	g, err := d.AttachGPU(full, db.GPUOptions{})
	require.NoError(t, err)
	s.see(g, full, from)
	g.Recover(plain)
	s.see(g, plain, from)
	return s.String()
}
