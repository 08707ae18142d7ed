package asset

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/raw"
	"github.com/quarry/quarry/simd"
)

// A specimen is a sound asset, and a use of it that relies on all that its checks promise.
type specimen struct {
	draft *Draft
	use   func(*testing.T, *Draft)
}

// specimenOf also uses the spans, refs and parts of the record, and of its tables.
func specimenOf[T any](typ Type[T], d *Draft, use func(*testing.T, *Draft, *T)) specimen {
	return specimen{d, func(t *testing.T, d *Draft) {
		if d.Type != "Scene" && d.Type != "Animation" { // whose spans lie in a part
			follow(t, d, reflect.ValueOf(*typ.Record(d)))
		}
		if use != nil {
			use(t, d, typ.Record(d))
		}
	}}
}

func follow(t *testing.T, d *Draft, v reflect.Value) {
	switch x := v.Interface().(type) {
	case Ref:
		require.LessOrEqual(t, int64(x), int64(len(d.Deps)))
	case Part:
		require.LessOrEqual(t, int64(x), int64(len(d.Parts)))
	case interface{ Fits([]byte) bool }:
		require.True(t, x.Fits(d.Tables), "%#v", x)
		for _, item := range v.MethodByName("In").Call([]reflect.Value{reflect.ValueOf(d.Tables)})[0].Seq2() {
			follow(t, d, item)
		}
	default:
		if v.Kind() == reflect.Struct {
			for field, value := range v.Fields() {
				if field.IsExported() {
					follow(t, d, value)
				}
			}
		}
	}
}

func build[T any](typ Type[T], fill func(*Draft, *T)) *Draft {
	d, record := typ.New()
	fill(d, record)
	return d
}

func useMesh(t *testing.T, d *Draft, mesh *Mesh) {
	require.Zero(t, mesh.Stride%4)
	for _, a := range mesh.Attributes.In(d.Tables) {
		require.Zero(t, a.Offset%4)
	}
	m := must(ReadMesh(d))
	for _, level := range m.Levels {
		require.Equal(t, 3, level.Stream(Position, 0).Width)
		for i, indices := range level.Indices {
			require.Zero(t, len(indices)%m.Submeshes[i].Topology.Corners())
			for _, index := range indices {
				_ = level.Positions()[index]
			}
		}
	}
}

func useScene(t *testing.T, d *Draft, _ *Scene) {
	s := must(ReadScene(d))
	for row, n := range s.Nodes[1:] {
		require.LessOrEqual(t, int64(n.Parent), int64(row))
		require.False(t, n.Kind == PrefabNode && n.Details.Prefab.ID.IsZero())
	}
	for _, m := range s.Moves {
		_, _ = s.Nodes[m.Node], s.Nodes[m.Parent]
	}
	require.Len(t, s.DerivedKeys(), len(s.Nodes))
}

func useClip(t *testing.T, d *Draft, a *Animation) {
	data := d.Parts[a.Data-1]
	require.True(t, a.Channels.Fits(data))
	for _, c := range a.Channels.In(data) {
		times := c.Times.In(data)
		require.True(t, slices.IsSorted(times) && times[0] == times[0])
		require.Len(t, c.Values.In(data), len(times)*[]int{3, 4, 3, int(c.Width)}[c.Target]*[]int{1, 1, 3}[c.Interpolation])
	}
}

func useGraph(_ *testing.T, d *Draft, g *AnimationGraph) {
	states := g.States.In(d.Tables)
	_ = states[0]
	for _, transition := range g.Transitions.In(d.Tables) {
		if _ = states[transition.To]; transition.From != AnyState {
			_ = states[transition.From]
		}
		for _, c := range transition.Conditions.In(d.Tables) {
			_ = g.Parameters.In(d.Tables)[c.Parameter]
		}
	}
}

func specimens() []specimen {
	text := func(d *Draft) Text { return AppendText(&d.Tables, "text") }
	part := func(d *Draft, size int) Part { return d.AddPart(make([]byte, size)) }
	ref := func(d *Draft) Ref { return d.AddDep(Named("other")) }
	return []specimen{
		specimenOf(MeshType, must(richMesh().Draft()), useMesh),
		specimenOf(SceneType, must(richScene().Draft()), useScene),
		specimenOf(AnimationType, must(AnimationDraft([]ChannelData{
			{Target: RotationTarget, Times: []float32{0, 1}, Values: make([]float32, 8)},
			{Target: WeightsTarget, Interpolation: Cubic, Times: []float32{0, 1}, Values: make([]float32, 12)},
		})), useClip),
		specimenOf(AnimationGraphType, build(AnimationGraphType, func(d *Draft, g *AnimationGraph) {
			g.Parameters = Append(&d.Tables, []Parameter{{Name: text(d)}})
			g.States = Append(&d.Tables, []AnimationState{{Name: text(d), Clip: text(d), Animation: ref(d)}})
			g.Transitions = Append(&d.Tables, []Transition{{From: AnyState, Conditions: Append(&d.Tables, make([]Condition, 1))}})
		}), useGraph),
		specimenOf(MaterialType, build(MaterialType, func(d *Draft, m *Material) {
			m.Textures, m.Shaders = Append(&d.Tables, []TextureBinding{Bind(NormalsMap, ref(d))}), Append(&d.Tables, []Ref{ref(d)})
		}), func(t *testing.T, d *Draft, m *Material) {
			for _, b := range m.Textures.In(d.Tables) {
				require.True(t, b.Slot < TextureSlots && max(b.Sampler.WrapU, b.Sampler.WrapV) <= Mirror && m.Alpha <= Blend)
			}
		}),
		specimenOf(TextureType, build(TextureType, func(d *Draft, x *Texture) {
			*x = Texture{Width: 5, Height: 5, Layers: 6, Mips: 3, Format: BC1, Flags: CubeMap}
			d.Parts = [][]byte{make([]byte, 6*32), make([]byte, 6*8), make([]byte, 6*8)}
		}), func(t *testing.T, d *Draft, x *Texture) {
			for mip := range int(x.Mips) {
				require.Len(t, d.Parts[mip], int(x.Format.Size(x.MipSize(mip)))*int(x.Layers))
				require.NotEmpty(t, d.Parts[mip])
			}
		}),
		specimenOf(SkinType, build(SkinType, func(d *Draft, s *Skin) {
			s.Joints, s.InverseBinds = Append(&d.Tables, []Key{1, 2}), Append(&d.Tables, make([]simd.Affine, 2))
		}), func(t *testing.T, _ *Draft, s *Skin) { require.Equal(t, s.Joints.Count, s.InverseBinds.Count) }),
		specimenOf(AudioType, build(AudioType, func(d *Draft, a *Audio) {
			*a = Audio{Frames: 2, Rate: 8000, Channels: 2, Encoding: PCM24, Data: part(d, 12)}
		}), func(t *testing.T, d *Draft, a *Audio) {
			if frame := a.Encoding.SampleSize() * int(a.Channels); a.Encoding < OggVorbis {
				require.EqualValues(t, len(a.Data.In(d.Parts))/frame, a.Frames)
			}
			require.NotZero(t, a.Rate)
		}),
		specimenOf(ColliderType, build(ColliderType, func(d *Draft, c *Collider) {
			*c = Collider{Shape: MeshCollider, Material: ref(d), VertexCount: 3, TriangleCount: 1, Vertices: part(d, 36), Indices: part(d, 12)}
		}), func(_ *testing.T, d *Draft, c *Collider) {
			for _, index := range raw.Slice[uint32](c.Indices.In(d.Parts))[:3*int(c.TriangleCount)] {
				_ = raw.Slice[simd.Vec3](c.Vertices.In(d.Parts))[index]
			}
		}),
		specimenOf(VideoType, build(VideoType, func(d *Draft, v *Video) { v.Container, v.Codec, v.Data = text(d), text(d), part(d, 1) }), nil),
		specimenOf(FontType, build(FontType, func(d *Draft, f *Font) { f.Family, f.Style, f.Data = text(d), text(d), part(d, 1) }), nil),
		specimenOf(ScriptType, build(ScriptType, func(d *Draft, s *Script) { s.Language, s.Source = text(d), part(d, 1) }), nil),
		specimenOf(ShaderType, build(ShaderType, func(d *Draft, s *Shader) { s.Language, s.Code = GLSL, part(d, 1) }), nil),
		specimenOf(DataType, build(DataType, func(d *Draft, x *Data) { x.Bytes = part(d, 1) }), nil),
		specimenOf(CameraType, CameraType.Draft(Camera{}), func(t *testing.T, _ *Draft, c *Camera) { require.LessOrEqual(t, c.Projection, Orthographic) }),
		specimenOf(LightType, LightType.Draft(Light{}), func(t *testing.T, _ *Draft, l *Light) { require.LessOrEqual(t, l.Kind, DirectionalLight) }),
	}
}

// mutant returns a copy of d with a few numbers changed, or with something cut off.
func mutant(d *Draft, random *rand.Rand) *Draft {
	m := *d
	m.Parts = slices.Clone(d.Parts)
	pieces := []*[]byte{&m.Record, &m.Tables}
	for i := range m.Parts {
		pieces = append(pieces, &m.Parts[i])
	}
	for range 1 + random.IntN(3) {
		piece := pieces[random.IntN(2+random.IntN(len(pieces)-1))]
		b := slices.Clone(*piece)
		switch words := raw.Slice[uint32](b); {
		case len(words) == 0:
			m.Deps = m.Deps[:random.IntN(len(m.Deps)+1)]
		case random.IntN(20) == 0:
			b = b[:random.IntN(len(b))]
		case random.IntN(2) == 0:
			b[random.IntN(len(b))] += byte(random.IntN(5) - 2)
		default:
			w := &words[random.IntN(len(words))]
			*w = []uint32{0, 1, *w + 8, *w - 8, *w << 1, *w | 1<<31, *w | 1<<30, ^uint32(0), words[random.IntN(len(words))]}[random.IntN(9)]
		}
		*piece = b
	}
	return &m
}

func TestWhatPassesItsChecksIsSafeToUse(t *testing.T) {
	for _, s := range specimens() {
		t.Run(s.draft.Type, func(t *testing.T) {
			require.NoError(t, builtin.Check(s.draft))
			s.use(t, s.draft)
			random, passed := rand.New(rand.NewPCG(1, 2)), 0
			trials := 300 + 8*len(slices.Concat(s.draft.Record, s.draft.Tables, slices.Concat(s.draft.Parts...)))
			for range trials {
				if m := mutant(s.draft, random); builtin.Check(m) == nil {
					passed++
					s.use(t, m)
				}
			}
			require.True(t, passed > trials/20 && passed < trials, "%d of %d passed", passed, trials)
		})
	}
}

func TestSizesCannotWrapAround(t *testing.T) {
	for _, d := range []*Draft{
		AudioType.Draft(Audio{Frames: 1 << 62, Rate: 1, Channels: 1, Encoding: PCM32}),
		TextureType.Draft(Texture{Width: 1 << 30, Height: 1 << 30, Layers: 1, Mips: 1, Format: RGBA32F}),
		ColliderType.Draft(Collider{VertexCount: 1 << 30}),
		SkinType.Draft(Skin{Joints: Span[Key]{Count: 1 << 29}, InverseBinds: Span[simd.Affine]{Count: 1 << 29}}),
	} {
		d.AddPart(nil)
		require.Error(t, builtin.Check(d), d.Type)
	}
}
