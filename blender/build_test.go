package blender_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/profile"
)

// testBuild is about package loaders/blend, and is here for the Blender that makes its files.
func testBuild(s studio) {
	build := func(s studio, cache string) (cook.Report, error) {
		o := cook.Options{Root: s.root, Profile: new(profile.Editor()), Cache: cache}
		return cook.Build(s.Context(), s.path("game.pak"), []string{s.path("levels/hall.blend")}, o)
	}

	s.run("linked files are read through the build, and are in its key", func(s studio) {
		s.write("quarry.project", "")
		s.write("a.lua", "return 1")
		s.do(`
			import shutil
			os.makedirs(root + "/kit/parts"); os.makedirs(root + "/levels")
			def link(path, name, relative):
			    with bpy.data.libraries.load(root + path, link=True, relative=relative) as (_, wanted):
			        wanted.collections = [name]
			    return wanted.collections[0]
			def legs(height):
			    reset()
			    leg = put("Leg", prism("Leg"), into=collection("Legs", True), location=(0, 0, height))
			    save(root + "/kit/parts/legs.blend")
			    show(material("Oak", leg.data), bpy.data.images.load(root + "/kit/oak.png")).image.filepath = "//../oak.png"
			    bpy.ops.wm.save_mainfile()
			png(root + "/kit/oak.png", (1, 2, 3, 255))
			legs(1)

			reset(); save(root + "/kit/table.blend")
			instance("Legs", link("/kit/parts/legs.blend", "Legs", True), into=collection("Table", True))
			bpy.ops.wm.save_mainfile(compress=True)

			reset(); put("Rug", prism("Rug"), into=collection("Rugs", True)); save(root + "/kit/rugs.blend")

			reset(); save(root + "/levels/hall.blend")
			instance("Table", link("/kit/table.blend", "Table", True), location=(1, 2, 3), quarry_scripts="A.lua")
			instance("Rugs", link("/kit/rugs.blend", "Rugs", False))
			fonts = bpy.utils.system_resource("DATAFILES", path="fonts")
			shutil.copy(os.path.join(fonts, next(name for name in os.listdir(fonts) if "Mono" in name)), root + "/kit/font")
			put("Sign", change(bpy.data.curves.new("Sign", "FONT"), body="Hall", font=bpy.data.fonts.load("//../kit/font")))
			relief = change(bpy.data.textures.new("Relief", "IMAGE"), image=bpy.data.images.load(png(root + "/kit/relief.png", (255,) * 4)))
			relief.image.filepath = "//../kit/relief.png"
			put("Ground", prism("Ground")).modifiers.new("Relief", "DISPLACE").texture = relief
			trap = bpy.data.texts.new("trap.py")
			trap.write(f"open({root + '/sprung'!r}, 'w')")
			trap.use_module = True
			bpy.ops.wm.save_mainfile()`)
		cache := s.TempDir()
		converts := func(want int) game {
			s.Helper()
			report, err := build(s, cache)
			require.NoError(s, err)
			require.Equal(s, want, report.Converted)
			assert.NoFileExists(s, s.path("sprung"))
			assert.Contains(s, fmt.Sprint(report.Warnings), "a build runs none of its Python")
			assert.Len(s, report.Warnings, 1)
			return s.play(s.path("game.pak"))
		}
		const oak = "texture/legs.blend/oak.png"
		g := converts(2)
		g.matchesBlender()
		assert.Equal(s, []byte{1, 2, 3, 255}, g.draft(oak).Parts[0])
		converts(0)

		s.do(`png(root + "/kit/oak.png", (4, 5, 6, 255))`)
		assert.Equal(s, []byte{4, 5, 6, 255}, converts(1).draft(oak).Parts[0])
		s.do(`legs(5); bpy.ops.wm.open_mainfile(filepath=root + "/levels/hall.blend")`)
		converts(1).matchesBlender()

		require.NoError(s, os.Remove(s.path("kit/parts/legs.blend")))
		_, err := build(s, cache)
		assert.ErrorContains(s, err, "levels/hall.blend: a library that it links: kit/parts/legs.blend does not exist")
	})

	s.run("awkward and bad files", func(s studio) {
		outside := filepath.Join(s.TempDir(), "private.png")
		s.write("levels/hall.blend", "")
		s.do(`
			show(material("Spy", put("Box", prism("Box")).data), bpy.data.images.load(png(args[0], (1, 2, 3, 255))))
			objects("Box").modifiers.new("Row", "ARRAY").show_in_editmode = False
			enter("EDIT", objects("Box"))
			bpy.ops.wm.save_as_mainfile(filepath=root + "/levels/hall.blend", relative_remap=False)
			enter("OBJECT", objects("Box"))`, outside)
		report, err := build(s, "")
		require.NoError(s, err)
		assert.Contains(s, fmt.Sprint(report.Warnings), "private.png is outside the project root")
		g := s.play(s.path("game.pak"))
		assert.Empty(s, g.labels("Texture"))
		g.matchesBlender()

		s.do(`objects("Box").quarry_asset = "a.png"; bpy.ops.wm.save_mainfile(compress=False)`)
		_, err = build(s, "")
		assert.EqualError(s, err, `levels/hall.blend: Object "Box": the scene rules do not allow a.png under a transform`)

		s.write("levels/hall.blend", string(s.read("levels/hall.blend")[:2000]))
		_, err = build(s, "")
		assert.ErrorContains(s, err, "levels/hall.blend: it is damaged")

		s.write("levels/hall.blend", "BLENDER17-01v0500DNA1"+string(make([]byte, 28))+"ENDB")
		_, err = build(s, "")
		assert.ErrorContains(s, err, "cannot open it")
		assert.NotContains(s, err.Error(), "quarry-blend-")
	})

	s.run("nothing outside the root gets in, or is written", func(s studio) {
		outside := s.TempDir()
		s.write("levels/hall.blend", "")
		s.do(`
			import shutil, struct
			outside = args[0]
			def kit(path, name):
			    reset(); put(name, prism(name), into=collection("Kit", True)); save(path)
			kit(outside + "/kit.blend", "Secret")
			kit(root + "/levels/kit.blend", "Open")

			reset(); save(root + "/levels/hall.blend")
			with bpy.data.libraries.load(outside + "/kit.blend", link=True, relative=False) as (_, wanted):
			    wanted.collections = ["Kit"]
			instance("Kit", wanted.collections[0])
			for name, path in {"Within": root + "/levels/in.pc2", "Beyond": outside + "/out.pc2"}.items():
			    obj = put(name, prism(name))
			    count = len(obj.data.vertices)
			    with open(path, "wb") as file:
			        file.write(struct.pack("<12siiffi", b"POINTCACHE2", 1, count, 0, 1, 1))
			        file.write(b"".join(struct.pack("<3f", *(v.co * 100)) for v in obj.data.vertices))
			    change(obj.modifiers.new("Cache", "MESH_CACHE"), cache_format="PC2", filepath=path)
			key(put("Plain", prism("Plain")), "hide_render", False)
			put("Sketch", empty_display_type="IMAGE").data = image("Sketch", (0,) * 4)

			def stereo(name):
			    png(f"{outside}/{name}_R.png", (255,) * 4)
			    picture = change(bpy.data.images.load(png(f"{outside}/{name}_L.png", (1, 2, 3, 255))), use_multiview=True)
			    return show(material(name, put(name, prism(name)).data), picture).image
			bpy.context.scene.render.use_multiview = True
			stereo("loose"); stereo("packed").pack()
			film = bpy.data.images.load(png(outside + "/film.png", (255,) * 4))
			film.pack()
			screen = put("Screen", prism("Screen")).modifiers.new("Film", "DISPLACE")
			screen.texture = change(bpy.data.textures.new("Film", "IMAGE"), image=change(film, source="MOVIE"))

			sculpt = put("Sculpt", prism("Sculpt"))
			sculpt.modifiers.new("Detail", "MULTIRES"); enter("OBJECT", sculpt)
			bpy.ops.object.multires_subdivide(modifier="Detail")
			bpy.ops.object.multires_external_save(filepath=outside + "/detail.btx", modifier="Detail", relative_path=False)
			heir = put("Heir", sculpt.data); bpy.data.objects.remove(sculpt)
			flag = put("Flag", prism("Flag")).modifiers.new("Wind", "CLOTH")
			change(flag.point_cache, use_disk_cache=True, name="Q" * 16)
			bpy.context.scene.frame_set(1); bpy.context.scene.frame_set(2)

			frames = change(bpy.data.images.load(png(outside + "/frame.1001.png", (255,) * 4)), source="TILED")
			relief = change(bpy.data.textures.new("Relief", "IMAGE"), image=frames)
			change(put("Ground", prism("Ground")).modifiers.new("Relief", "DISPLACE"), texture=relief, mid_level=0, strength=100)
			put("b\x1b[2J\nc", bpy.data.speakers.new("Loud"))
			tank = change(put("Tank", prism("Tank")).modifiers.new("Smoke", "FLUID"), fluid_type="DOMAIN")
			change(tank.domain_settings, resolution_max=8, cache_directory=outside + "/smoke")
			enter("EDIT", heir); bpy.ops.wm.save_mainfile(relative_remap=False, compress=False); enter("OBJECT", heir)
			objects("Tank").modifiers.clear(); shutil.rmtree(outside + "/smoke", ignore_errors=True)`, outside)
		s.write("levels/hall.blend", strings.ReplaceAll(string(s.read("levels/hall.blend")), "QQQQQQQQQQQQQQQQ", "../../../../flag"))
		temporary := s.TempDir()
		s.Setenv("TMPDIR", temporary)
		var report cook.Report
		var err error
		assert.Empty(s, s.opened(outside, func() { report, err = build(s, "") }))
		require.NoError(s, err)
		left, err := os.ReadDir(temporary)
		require.NoError(s, err)
		assert.Empty(s, left)
		assert.NoDirExists(s, filepath.Join(outside, "smoke"))
		assert.Contains(s, fmt.Sprint(report.Warnings), "out.pc2 is outside the project root")
		assert.Contains(s, fmt.Sprint(report.Warnings), `Object "b\x1b[2J\nc"`)
		g := s.play(s.path("game.pak"))
		assert.Contains(s, g.labels("Mesh"), "mesh/kit.blend/Open")
		assert.NotContains(s, string(s.read("game.pak")), "Secret")
		assert.Equal(s, []string{"texture/packed_L.png"}, g.labels("Texture"))
		assert.Equal(s, []byte{1, 2, 3, 255}, g.draft("texture/packed_L.png").Parts[0])
		reach := func(name string) float64 {
			return view{Surfaces: map[string]surface{name: g.view().Surfaces[name]}}.reach()
		}
		assert.InDelta(s, 100*reach("Plain"), reach("Within"), 1e-3)
		assert.Equal(s, reach("Plain"), reach("Beyond"))
		assert.Equal(s, reach("Plain"), reach("Ground"))
	})

	s.run("a library of a library is not opened outside the root, nor missed unless it is needed", func(s studio) {
		outside := s.TempDir()
		s.write("levels/hall.blend", "")
		s.do(`
			def link(path, name, relative=True):
			    with bpy.data.libraries.load(path, link=True, relative=relative) as (_, wanted):
			        wanted.collections = [name]
			    return wanted.collections[0]
			secret, kit = args[0] + "/secret.blend", root + "/kit.blend"
			put("Secret", prism("Secret"), into=collection("Secret", True)); save(secret)
			reset(); save(kit)
			put("Table", prism("Table"), into=collection("Table", True))
			instance("Spy", link(secret, "Secret", False), into=collection("Spy", True))
			bpy.ops.wm.save_mainfile(compress=True, relative_remap=False)
			def hall(name):
			    reset(); save(root + "/levels/hall.blend")
			    instance("Table", link(kit, "Table"))
			    bpy.ops.file.pack_libraries()
			    instance(name, link(kit, name))
			    bpy.ops.wm.save_mainfile(relative_remap=False)
			hall("Table")
			os.rename(kit, kit + "1")`, outside)
		var err error
		assert.Empty(s, s.opened(outside, func() { _, err = build(s, "") }))
		require.NoError(s, err)
		assert.Equal(s, []string{"mesh/kit.blend/Table"}, s.play(s.path("game.pak")).labels("Mesh"))

		s.do(`os.rename(kit + "1", kit); hall("Spy"); os.remove(kit)`)
		assert.Empty(s, s.opened(outside, func() { _, err = build(s, "") }))
		assert.ErrorContains(s, err, "levels/hall.blend: a library that it links: ")
		assert.ErrorContains(s, err, "secret.blend is outside the project root")
	})

	s.run("linked data keeps its images when it is packed", func(s studio) {
		s.write("quarry.project", "")
		s.write("levels/hall.blend", "")
		s.do(`
			table = put("Table", prism("Table"), into=collection("Table", True))
			show(material("Oak", table.data), bpy.data.images.load(png(root + "/oak.png", (1, 2, 3, 255))))
			save(root + "/kit.blend"); reset(); save(root + "/levels/hall.blend")
			with bpy.data.libraries.load(root + "/kit.blend", link=True, relative=True) as (_, wanted):
			    wanted.collections = ["Table"]
			if bpy.app.version >= (5, 0):
			    instance("Table", bpy.data.pack_linked_ids_hierarchy(wanted.collections[0]))
			else:
			    instance("Table", wanted.collections[0]); bpy.ops.file.pack_libraries()
			bpy.ops.wm.save_mainfile()`)
		report, err := build(s, "")
		require.NoError(s, err)
		assert.Empty(s, report.Warnings)
		g := s.play(s.path("game.pak"))
		require.Len(s, g.labels("Texture"), 1)
		assert.Equal(s, []byte{1, 2, 3, 255}, g.draft(g.labels("Texture")[0]).Parts[0])
	})

	s.run("another Blender converts again", func(s studio) {
		if runtime.GOOS == "windows" {
			s.Skip("the stand-in is a shell script")
		}
		s.write("levels/hall.blend", "")
		s.do(`save(root + "/levels/hall.blend")`)
		program, cache := filepath.Join(s.TempDir(), "blender"), s.TempDir()
		s.Setenv("QUARRY_BLENDER", program)
		s.Setenv("REAL", s.blender.Path)
		for _, step := range []struct {
			version   string
			converted int
		}{{"7.0", 1}, {"7.0 # installed again", 0}, {"7.0.1", 1}} {
			script := "#!/bin/sh\ncase $* in *--version) echo Blender %s\n;; *) PATH=${REAL%%/*}:$PATH exec \"$REAL\" \"$@\";; esac\n"
			require.NoError(s, os.WriteFile(program, fmt.Appendf(nil, script, step.version), 0o777))
			report, err := build(s, cache)
			require.NoError(s, err)
			assert.Equal(s, step.converted, report.Converted, step.version)
		}
	})
}
