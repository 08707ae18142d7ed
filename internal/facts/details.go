package facts

import (
	"fmt"
	"strconv"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
)

// Of returns what the record of an asset says. It loads nothing.
func Of(d *db.DB, h handle.Handle) List {
	tables := d.Tables(h)
	switch d.Scene().Type(h) {
	case asset.TextureType.ID():
		t := db.Get(d, asset.TextureType, h)
		return List{
			{"width", t.Width}, {"height", t.Height}, {"layers", t.Layers}, {"mips", t.Mips}, {"format", t.Format.String()},
			{"srgb", t.Flags&asset.SRGB != 0}, {"normal_map", t.Flags&asset.NormalMap != 0}, {"cube_map", t.Flags&asset.CubeMap != 0},
		}
	case asset.MeshType.ID():
		return meshDetails(d, h)
	case asset.MaterialType.ID():
		return materialDetails(d, h)
	case asset.AudioType.ID():
		a := db.Get(d, asset.AudioType, h)
		return List{
			{"encoding", nameOf(a.Encoding, "", "pcm8", "pcm16", "pcm24", "pcm32", "float32", "vorbis", "opus")},
			{"rate", a.Rate}, {"channels", a.Channels}, {"frames", a.Frames}, {"seconds", float32(a.Frames) / float32(a.Rate)},
		}
	case asset.VideoType.ID():
		v := db.Get(d, asset.VideoType, h)
		return List{{"width", v.Width}, {"height", v.Height}, {"seconds", v.Duration}, {"container", v.Container.Text(tables)}, {"codec", v.Codec.Text(tables)}}
	case asset.AnimationType.ID():
		a := db.Get(d, asset.AnimationType, h)
		return List{{"seconds", a.Duration}, {"channels", a.Channels.Count}}
	case asset.AnimationGraphType.ID():
		var states []string
		for _, state := range db.Get(d, asset.AnimationGraphType, h).States.In(tables) {
			states = append(states, state.Name.Text(tables))
		}
		return List{{"states", states}}
	case asset.SkinType.ID():
		return List{{"joints", db.Get(d, asset.SkinType, h).Joints.Count}}
	case asset.LightType.ID():
		l := db.Get(d, asset.LightType, h)
		return List{{"kind", nameOf(l.Kind, "point", "spot", "directional")}, {"color", l.Color}, {"intensity", l.Intensity}, {"range", l.Range}}
	case asset.CameraType.ID():
		c := db.Get(d, asset.CameraType, h)
		return List{
			{"projection", nameOf(c.Projection, "perspective", "orthographic")},
			{"field_of_view", c.FieldOfView}, {"half_height", c.HalfHeight}, {"near", c.Near}, {"far", c.Far},
		}
	case asset.ColliderType.ID():
		c := db.Get(d, asset.ColliderType, h)
		return List{{"shape", nameOf(c.Shape, "box", "sphere", "capsule", "hull", "mesh")}, {"vertices", c.VertexCount}, {"triangles", c.TriangleCount}}
	case asset.PhysicsMaterialType.ID():
		m := db.Get(d, asset.PhysicsMaterialType, h)
		return List{{"static_friction", m.StaticFriction}, {"dynamic_friction", m.DynamicFriction}, {"restitution", m.Restitution}, {"density", m.Density}}
	case asset.ScriptType.ID():
		return List{{"language", db.Get(d, asset.ScriptType, h).Language.Text(tables)}}
	case asset.ShaderType.ID():
		s := db.Get(d, asset.ShaderType, h)
		return List{
			{"language", nameOf(s.Language, "", "glsl", "hlsl", "spir-v", "directx bytecode")},
			{"stage", nameOf(s.Stage, "", "vertex", "tessellation control", "tessellation evaluation", "geometry", "fragment", "compute")},
		}
	case asset.FontType.ID():
		f := db.Get(d, asset.FontType, h)
		return List{{"family", f.Family.Text(tables)}, {"style", f.Style.Text(tables)}, {"glyphs", f.Glyphs}}
	}
	return nil
}

func meshDetails(d *db.DB, h handle.Handle) List {
	m, tables := db.Get(d, asset.MeshType, h), d.Tables(h)
	var attributes, morphs []string
	var submeshes, levels []List
	for _, a := range m.Attributes.In(tables) {
		component := nameOf(a.Component, "float32", "float16", "unorm16", "snorm16", "uint16", "unorm8", "snorm8", "uint8")
		attributes = append(attributes, fmt.Sprintf("%v %d: %d × %s", a.Semantic, a.Set, a.Width, component))
	}
	for _, morph := range m.Morphs.In(tables) {
		morphs = append(morphs, morph.Name.Text(tables))
	}
	for i, s := range m.Submeshes.In(tables) {
		submeshes = append(submeshes, List{
			{"slot", s.Slot.Text(tables)}, {"topology", nameOf(s.Topology, "triangles", "lines", "points")},
			{"material", d.Identify(d.Dep(h, asset.Ref(i+1))).Name},
		})
	}
	for _, level := range m.Levels.In(tables) {
		triangles := 0
		for i, indices := range level.Ranges.In(tables) {
			if m.Submeshes.In(tables)[i].Topology == asset.Triangles {
				triangles += int(indices.Count) / asset.Triangles.Corners()
			}
		}
		levels = append(levels, List{{"vertices", level.VertexCount}, {"triangles", triangles}, {"error", level.Error}})
	}
	lo, hi := m.Bounds.Min, m.Bounds.Max
	return List{
		{"min", [...]float32{lo.X, lo.Y, lo.Z}}, {"max", [...]float32{hi.X, hi.Y, hi.Z}}, {"stride", m.Stride},
		{"attributes", attributes}, {"submeshes", submeshes}, {"levels", levels}, {"morphs", morphs},
	}
}

func materialDetails(d *db.DB, h handle.Handle) List {
	m := db.Get(d, asset.MaterialType, h)
	var textures []List
	for _, b := range m.Textures.In(d.Tables(h)) {
		textures = append(textures, List{{"slot", b.Slot.String()}, {"texture", d.Identify(d.Dep(h, b.Texture)).Name}})
	}
	return List{
		{"base_color", m.BaseColor}, {"metallic", m.Metallic}, {"roughness", m.Roughness}, {"emissive", m.Emissive},
		{"alpha", nameOf(m.Alpha, "opaque", "mask", "blend")}, {"double_sided", m.Flags&asset.DoubleSided != 0}, {"textures", textures},
	}
}

// nameOf returns the name of a constant, given those of all its kind from zero up.
func nameOf[T ~uint8 | ~uint32](value T, names ...string) string {
	if uint64(value) < uint64(len(names)) {
		return names[value]
	}
	return strconv.FormatUint(uint64(value), 10)
}
