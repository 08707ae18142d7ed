package promise

import (
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
)

// spell writes out a value, with the arrays that its spans address in data. It leaves out fields
// that are zero, so a struct that has grown reads as it did.
func spell(v reflect.Value, data []byte) string {
	var pieces []string
	switch value := v.Interface().(type) {
	case handle.ID:
		return value.String()
	case asset.Text:
		return fmt.Sprintf("%q", value.Text(data))
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return spell(v.Elem(), data)
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			pieces = append(pieces, spell(v.Index(i), data))
		}
		return "[" + strings.Join(pieces, " ") + "]"
	case reflect.Struct:
		if strings.HasPrefix(v.Type().Name(), "Span[") {
			return spell(v.MethodByName("In").Call([]reflect.Value{reflect.ValueOf(data)})[0], data)
		}
		for field, value := range v.Fields() {
			if field.IsExported() && field.Name != "Base" && !value.IsZero() {
				pieces = append(pieces, field.Name+":"+spell(value, data))
			}
		}
		return "{" + strings.Join(pieces, " ") + "}"
	case reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return fmt.Sprint(v.Uint())
	}
	return fmt.Sprintf("%#v", v.Interface())
}

func spellAny(value any) string { return spell(reflect.ValueOf(value), nil) }

func recordOf[T any](t asset.Type[T]) func(*asset.Draft) string {
	return func(d *asset.Draft) string {
		record := t.Record(d)
		if record == nil {
			return ""
		}
		data := d.Tables
		if clip, ok := any(record).(*asset.Animation); ok {
			data = clip.Data.In(d.Parts)
		}
		return spell(reflect.ValueOf(record), data)
	}
}

var records = []func(*asset.Draft) string{
	recordOf(asset.MeshType), recordOf(asset.MaterialType), recordOf(asset.TextureType), recordOf(asset.CameraType),
	recordOf(asset.LightType), recordOf(asset.SkinType), recordOf(asset.AnimationType), recordOf(asset.AnimationGraphType),
	recordOf(asset.AudioType), recordOf(asset.VideoType), recordOf(asset.ScriptType), recordOf(asset.ShaderType),
	recordOf(asset.FontType), recordOf(asset.ColliderType), recordOf(asset.PhysicsMaterialType), recordOf(asset.DataType),
}

// describeAssets loads every asset, and tells all that it holds. Each line starts with the asset's name and a space.
func describeAssets(t *testing.T, d *db.DB) (all facts) {
	t.Helper()
	for _, info := range d.List("", "") {
		h, err := d.Load(t.Context(), info.Name)
		require.NoError(t, err)
		draft, err := d.Draft(h)
		require.NoError(t, err)
		all.add("%s is the %s %v", info.Name, info.Type, info.ID)
		if len(draft.Deps)+len(draft.Props) > 0 {
			all.add("%s needs %s, and has the properties %s", info.Name, spellAny(draft.Deps), spellAny(draft.Props))
		}
		if info.Type == asset.SceneType.Name() {
			scene, err := asset.ReadScene(draft)
			require.NoError(t, err)
			for row, node := range scene.Nodes {
				all.add("%s row %d: %s", info.Name, row, spellAny(node))
			}
			all.add("%s clips: %s, moves: %s", info.Name, spellAny(scene.Clips), spellAny(scene.Moves))
			continue
		}
		for _, spell := range records {
			if record := spell(draft); record != "" {
				all.add("%s record: %s", info.Name, record)
			}
		}
		for i, part := range draft.Parts {
			all.add("%s part %d: %d bytes, CRC %08x", info.Name, i+1, len(part), crc32.ChecksumIEEE(part))
		}
	}
	return all
}

// describeNodes poses and updates the graph, and tells all about each node.
func describeNodes(t *testing.T, d *db.DB) (all facts) {
	t.Helper()
	d.Settle()
	d.Update()
	g := d.Scene()
	for node := range g.Walk(g.Root()) {
		world := g.World(node)
		for i := range 12 {
			x := &world[i/4][i%4]
			*x = float32(math.Round(float64(*x)*1000)/1000) + 0 // kernels round differently, and adding 0 mends -0
		}
		line := fmt.Sprintf("%q %v at %v", g.Path(node), g.ID(node), world)
		line += " " + spellAny(struct {
			Key     asset.Key
			Hidden  bool
			Tags    []string
			Props   asset.Props
			Playing asset.Playing
		}{g.Key(node), g.Hidden(node), g.Tags(node), g.Props(node), d.Animator().Playing(node)})
		for child := range g.Children(node) {
			line += describeChild(d, child)
		}
		all = append(all, line)
	}
	return all
}

func describeChild(d *db.DB, h handle.Handle) string {
	g := d.Scene()
	instance := db.Get(d, asset.MeshInstanceType, h)
	switch {
	case g.Has(h):
		return ""
	case instance == nil:
		return " + " + d.Identify(h).Name
	}
	var materials, joints []string
	for submesh := range int(db.Get(d, asset.MeshType, instance.Mesh).Submeshes.Count) {
		materials = append(materials, d.Identify(g.Material(h, submesh)).Name)
	}
	for _, joint := range g.Joints(h) {
		joints = append(joints, g.Name(joint))
	}
	return fmt.Sprintf(" + %s in %q, with the joints %q and the weights %v", d.Identify(instance.Mesh).Name, materials, joints, g.Weights(h))
}
