package blender_test

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/blenderapp"
)

// testLayouts holds the structs in records.py to their namesakes, field by field.
func testLayouts(s studio) {
	type field struct {
		Name string
		Size int
	}
	layouts := get[map[string][]field](s, `
		import struct
		{
		    name.replace("_", ""): [{"name": f.replace("_", ""), "size": struct.calcsize("<" + c)} for f, c in l.formats.items()]
		    for name, l in vars(addon.records).items() if isinstance(l, addon.records.Layout)
		}`)
	for _, record := range []any{
		asset.Scene{}, asset.Mesh{}, asset.Attribute{}, asset.Submesh{}, asset.MeshLevel{}, asset.Morph{}, asset.Material{},
		asset.TextureBinding{}, asset.Texture{}, asset.Camera{}, asset.Light{}, asset.Skin{}, asset.Animation{}, asset.Channel{},
		asset.Collider{}, asset.PhysicsMaterial{},
	} {
		var want []field
		for f := range reflect.TypeOf(record).Fields() {
			want = append(want, field{strings.ToLower(strings.Trim(f.Name, "_")), binary.Size(reflect.Zero(f.Type).Interface())})
		}
		assert.Equal(s, want, layouts[strings.ToUpper(reflect.TypeOf(record).Name())], "%T", record)
	}
}

func testIDs(s studio) {
	s.write("quarry.project", "")
	s.do(`
		material("Oak", put("Door", prism("Slab"), put("Frame")).data)
		put("House", location=(1, 0, 0))
		save(root + "/level.blend")`)
	key := func(g game, name string) asset.Key { return g.db.Scene().Key(g.node(name)) }
	first := s.export()
	bytes := s.read("level.pak")
	s.do(`os.remove(root + "/level.pak"); bpy.ops.export_scene.quarry_again()`)
	assert.Equal(s, bytes, s.read("level.pak"), "a second export")

	// The copies take the originals' names, and all of it happens between two saves.
	s.do(`
		bpy.ops.wm.revert_mainfile()
		door = change(objects("Door"), parent=objects("House"))
		copy = door.copy()
		copy.data = door.data.copy()
		bpy.context.scene.collection.objects.link(copy)
		door.name, door.data.name, door.data.materials[0].name = "Gate", "Bars", "Iron"
		copy.name, copy.data.name = "Door", "Slab"
		bpy.ops.wm.save_mainfile()
		bpy.ops.wm.revert_mainfile()`)
	second := s.export()
	assert.Equal(s, key(first, "Door"), key(second, "House/Gate"))
	assert.NotEqual(s, key(first, "Door"), key(second, "Door"))
	assert.Equal(s, []string{"mesh/Slab", "mesh/Slab.2"}, second.labels("Mesh"))
	assert.Equal(s, "Slab", get[string](s, `objects("Gate").data["quarry_id"]`))
	assert.Equal(s, first.draft("mesh/Slab"), second.draft("mesh/Slab"))

	s.do(`bpy.context.view_layer.objects.active = objects("Gate"); bpy.ops.object.quarry_renew_id()`)
	assert.Equal(s, asset.KeyOf("node/Gate"), key(s.export(), "Gate"))

	s.do(`reset(); put("Loner"); save(args[0])`, filepath.Join(s.TempDir(), "other.blend"))
	assert.Empty(s, get[[]string](s, `list(objects("Loner").keys())`), "a file that is not Quarry's is left alone")
}

// testUntouched exports what has to be posed, unhidden and linked in order to be read.
func testUntouched(s studio) {
	s.do(`
		stages.rig()
		stages.instances()
		objects("Rocks").hide_set(True)
		objects("Sword").hide_viewport = True
		objects("Rig").pose.bones["Upper"].rotation_quaternion = 0.5, 0.5, 0.5, 0.5  # not keyed
		def state():
		    blocks = [[block.name for block in getattr(bpy.data, kind)] for kind in ("objects", "meshes", "scenes", "shape_keys", "actions")]
		    shown = [(obj.name, obj.hide_get(), obj.hide_viewport) for obj in bpy.context.view_layer.objects]
		    return truth.view(), blocks, shown, bpy.context.scene.frame_current`)
	before := get[any](s, `state()`)
	g := s.export()
	assert.Equal(s, before, get[any](s, `state()`))
	assert.False(s, g.db.Scene().Shown(g.node("Sword")))
	s.do(`objects("Rocks").hide_set(False)`)
	g.matchesBlender()
}

func testWarnings(s studio) {
	s.do(`
		put("Panel", bpy.data.lights.new("Panel", "AREA"))
		put("Radio", bpy.data.speakers.new("Radio"))
		marble = material("Marble", put("Bust", prism("Bust")).data)
		node(marble.node_tree, "ShaderNodeTexNoise", socket(marble, "Base Color"), name="Veins")
		lost = change(bpy.data.images.new("Lost", 1, 1), source="FILE", filepath="//lost.png")
		show(material("Poster", put("Wall", prism("Wall")).data), lost)
		put("Wire", bpy.data.meshes.new("Wire")).data.from_pydata([(0, 0, 0), (1, 0, 0)], [(0, 1)], [])
		put("Yak", prism("Yak")).modifiers.new("Fur", "PARTICLE_SYSTEM")
		objects("Yak").data.color_attributes.new("Mask", "FLOAT_COLOR", "POINT").data[0].color = 1, 0, 0, 1
		hide = material("Hide", objects("Yak").data)
		key(socket(hide, "Metallic"), "default_value", 0, 1)
		node(hide.node_tree, "ShaderNodeVertexColor", socket(hide, "Roughness"))
		show(hide, image("Log", (1, 2, 3, 4))).image.colorspace_settings.name = "Filmic Log"
		dyed = material("Dyed", put("Zebra", objects("Yak").data.copy()).data)
		node(dyed.node_tree, "ShaderNodeVertexColor", socket(dyed, "Base Color"))
		objects("Zebra").data.materials[0] = dyed`)
	s.export().matchesBlender()
	assert.Equal(s, []string{
		`Object "Bust": material "Marble": the node "Veins" is left out of Base Color: bake it to an image`,
		`Object "Panel": an area light becomes a wide spot light`,
		`Object "Radio": a speaker cannot be carried, so only its transform is`,
		`Object "Wall": image "Lost" is left out: //lost.png is missing or cannot be read`,
		`Object "Wire": it has no faces, and loose edges and vertices are left out`,
		`Object "Yak": the particles of "Fur" are left out: they are not instances`,
		`Object "Yak": its colour attribute tints "Hide" in the game, though not in Blender`,
		`Object "Yak": material "Hide": a colour attribute is left out of Roughness: bake it to an image`,
		`Object "Yak": material "Hide": its animation is left out`,
		`Object "Yak": image "Log" is read as linear, and not as Filmic Log`,
	}, s.problems())
	assert.Equal(s, "Bust", get[string](s, `bpy.ops.object.quarry_select(target=addon.report.latest[0].obj); bpy.context.object.name`))
}

func testFailures(s studio) {
	s.do(`
		def attempt(path):
		    try:
		        bpy.ops.export_scene.quarry(filepath=path)
		    except RuntimeError as error:
		        return str(error)`)
	for fault, want := range map[string]string{
		`put("Sign", quarry_asset="oak.material")`:              `Object "Sign": the scene rules do not allow oak.material under a transform`,
		`put("Sign", quarry_scripts="a.scene")`:                 `Object "Sign": the scene rules do not allow a.scene under a transform as a script`,
		`put("Sign", quarry_asset="../a.glb")`:                  `Object "Sign": ../a.glb is outside the project`,
		`put("Sign", quarry_asset="level.blend")`:               `Object "Sign": level.blend is this very file`,
		`objects("Box").data.vertices[0].co.x = float("nan")`:   `Object "Box": a vertex is not at a finite position`,
		`objects("Box").location.x = float("nan")`:              `Object "Box": its transform is not finite`,
		`material("M", objects("Box").data).quarry_asset = "a"`: `Object "Box": material "M" stands for a, which is not a material`,
	} {
		s.do(`reset(); put("Box", prism("Box"))`)
		s.export()
		whole := s.read("level.pak")
		s.do(fault)
		assert.Contains(s, get[string](s, `attempt(root + "/level.pak")`), want)
		assert.Contains(s, strings.Join(s.problems(), "\n"), want)
		assert.Equal(s, whole, s.read("level.pak"))
	}

	whole := s.read("level.pak")
	assert.Contains(s, get[string](s, `
		from unittest import mock
		reset()
		with mock.patch("os.fsync", side_effect=OSError(28, "No space left on device")):
		    message = attempt(root + "/level.pak")
		message`), "No space left")
	assert.Equal(s, whole, s.read("level.pak"))
	s.write("notes.txt", "mine")
	assert.Contains(s, get[string](s, `attempt(root + "/notes.txt")`), "is not a pak")
	assert.Equal(s, "mine", string(s.read("notes.txt")))
	assert.ElementsMatch(s, []string{"level.pak", "notes.txt"}, get[[]string](s, `os.listdir(root)`))
}

func testCommandLine(s studio) {
	s.do(`stages.transforms(); save(root + "/level.blend")`)
	export := func(args ...string) (string, error) {
		args = append([]string{s.path("level.blend"), "--python", "io_scene_quarry/__main__.py", "--"}, args...)
		cmd := blenderapp.Command(s.Context(), s.blender.Path, args...)
		cmd.Env = append(cmd.Env, "PYTHONDONTWRITEBYTECODE=1")
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	out, err := export("-o", s.path("command.pak"))
	require.NoError(s, err, out)
	s.export()
	assert.Equal(s, s.read("level.pak"), s.read("command.pak"))

	require.NoError(s, os.Mkdir(s.path("elsewhere"), 0o777))
	out, err = export("-o", s.path("command.pak"), "--root", s.path("elsewhere"))
	var exit *exec.ExitError
	require.ErrorAs(s, err, &exit)
	assert.Equal(s, 1, exit.ExitCode())
	assert.Contains(s, out, "is outside the project root")
}

func testUnregister(s studio) {
	const traces = `[
		hasattr(bpy.types, "QUARRY_PT_scene"), hasattr(bpy.types.Object, "quarry_tags"),
		any("quarry" in handler.__module__ for handler in bpy.app.handlers.save_post),
		any("quarry" in item.__module__ for item in bpy.types.TOPBAR_MT_file_export.draw._draw_funcs)]`
	s.do(`put("Guard", quarry_tags="enemy"); bpy.ops.preferences.addon_disable(module=addon.__name__)`)
	assert.Equal(s, []bool{false, false, false, false}, get[[]bool](s, traces))
	s.do(`bpy.ops.preferences.addon_enable(module=addon.__name__)`)
	assert.Equal(s, []bool{true, true, true, true}, get[[]bool](s, traces))
	assert.Equal(s, "enemy", get[string](s, `objects("Guard").quarry_tags`))
}
