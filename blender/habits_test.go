package blender_test

import (
	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/asset"
)

// testCopies makes a second block with the ID "Cube", in each way that there is, after the first has been renamed.
func testCopies(s studio) {
	const rig = `
		rig = put("Rig", bpy.data.armatures.new("Rig"))
		enter("EDIT", rig)
		change(rig.data.edit_bones.new("Cube"), head=(-1, 0, 0), tail=(-2, 0, 0))
		enter("OBJECT", rig)`
	for _, c := range []struct {
		name, before, after string
		ids                 map[string]string
	}{
		{"appending", `put("Cube"); save(root + "/kit.blend"); save(root + "/kit.blend"); reset(); put("Cube")`, `
			objects("Cube").name = "Gate"
			bpy.ops.wm.append(directory=root + "/kit.blend/Object", filename="Cube")`,
			map[string]string{"Gate": "Cube", "Cube": "Cube.2"}},
		{"without the add-on", `put("Cube")`, `
			objects("Cube").name = "Gate"
			bpy.ops.wm.save_mainfile()
			objects("Gate").copy().name = "Attic"
			addon.identity.forget()`,
			map[string]string{"Gate": "Cube", "Attic": "Attic"}},
		{"overriding", `put("Cube"); save(root + "/kit.blend"); save(root + "/kit.blend"); reset()`, `
			with bpy.data.libraries.load(root + "/kit.blend", link=True) as (_, wanted):
			    wanted.objects = ["Cube"]
			for name in "Gate", "Attic":
			    bpy.context.scene.collection.objects.link(change(wanted.objects[0].override_create(), name=name))
			    bpy.ops.wm.save_mainfile()
			bpy.ops.wm.revert_mainfile()`,
			map[string]string{"Gate": "Cube", "Attic": "Attic"}},
		{"mirroring a bone", rig, `
			rig.data.bones[0].name = "Arm.R"
			bpy.ops.wm.save_mainfile()
			enter("EDIT", rig)
			bpy.ops.armature.select_all(action="SELECT")
			bpy.ops.armature.symmetrize()
			enter("OBJECT", rig)`,
			map[string]string{"Rig": "Rig", "Arm.R": "Cube", "Arm.L": "Arm.L"}},
		{"an undo to before the save", `put("Cube"); bpy.ops.ed.undo_push(); bpy.ops.ed.undo_push()`, `
			put("Slip")
			bpy.ops.ed.undo_push()
			bpy.ops.ed.undo()
			objects("Cube").name = "Gate"`,
			map[string]string{"Gate": "Cube"}},
	} {
		s.run(c.name, func(s studio) {
			s.write("quarry.project", "")
			s.do(c.before)
			s.do(`save(root + "/level.blend")`)
			s.do(c.after)
			assert.Equal(s, c.ids, get[map[string]string](s, `
				bpy.ops.wm.save_mainfile()
				bones = [bone for armature in bpy.data.armatures for bone in armature.bones]
				{block.name: block["quarry_id"] for block in (*bpy.data.objects, *bones) if not block.id_data.library}`))
		})
	}
}

// testHabits exports files as artists leave them.
func testHabits(s studio) {
	for _, c := range []struct{ name, mode, code string }{
		{"modelling", "EDIT", `
			bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
			bpy.ops.mesh.subdivide()
			bpy.context.object.modifiers.new("Hole", "BOOLEAN").object = put("Drill", prism("Drill"), location=(1, 0, 0))`},
		{"sculpting", "SCULPT", `
			enter("SCULPT", put("Clay", prism("Clay")))
			objects("Clay").modifiers.new("Detail", "MULTIRES")
			bpy.ops.object.multires_subdivide(modifier="Detail")`},
		{"rigging", "EDIT", `stages.rig(); enter("EDIT", objects("Rig")); objects("Rig").data.edit_bones.new("New").tail = 0, 1, 1`},
		{"simplified", "OBJECT", `
			enter("OBJECT", face := put("Face", prism("Face")))
			face.shape_key_add(), face.shape_key_add()
			face.modifiers.new("Smooth", "SUBSURF").levels = 2
			change(bpy.context.scene.render, use_simplify=True, simplify_subdivision=1)`},
	} {
		s.run(c.name, func(s studio) {
			s.do(c.code)
			g := s.export()
			assert.Equal(s, c.mode, get[string](s, `bpy.context.object.mode`))
			s.do(`bpy.ops.object.mode_set(mode="OBJECT")`)
			g.matchesBlender()
		})
	}

	s.run("an armature in its rest position keeps its clips", func(s studio) {
		s.do(`stages.rig(); bpy.context.scene.frame_set(1)`)
		want := s.export().draft("animation/Wave")
		s.do(`objects("Rig").data.pose_position = "REST"`)
		assert.Equal(s, want, s.export().draft("animation/Wave"))
		assert.Equal(s, []string{"REST"}, get[[]string](s, `[each.pose_position for each in bpy.data.armatures]`))
	})

	s.run("properties may have any name", func(s studio) {
		s.do(`
			stages.rig()
			rig = objects("Rig")
			rig["type"], rig["color"], rig["_seen"], rig["quarry_tags"] = "enemy", "red", 1, ["big", "slow"]
			rig.data.bones["Upper"]["edited"], rig.pose.bones["Upper"]["posed"] = 1, 2
			bpy.types.Object.theirs = bpy.props.IntProperty()
			rig.theirs = 3`)
		g := s.export()
		s.do(`del bpy.types.Object.theirs`)
		graph := g.db.Scene()
		assert.Equal(s, asset.Props{{Name: "_seen", Value: int64(1)}, {Name: "color", Value: "red"}, {Name: "type", Value: "enemy"}},
			graph.Props(g.node("Rig")))
		assert.Equal(s, []string{"big", "slow"}, graph.Tags(g.node("Rig")))
		assert.Equal(s, asset.Props{{Name: "edited", Value: int64(1)}, {Name: "posed", Value: int64(2)}}, graph.Props(g.node("Upper")))
	})

	s.run("an Emission has a strength", func(s studio) {
		s.do(`
			tree = material("Glow", put("Sign", prism("Sign")).data).node_tree
			glow = node(tree, "ShaderNodeEmission", tree.nodes["Material Output"].inputs["Surface"])
			glow.inputs["Color"].default_value, glow.inputs["Strength"].default_value = (1, 0.5, 0, 1), 0.5`)
		assert.Equal(s, [4]float32{0.5, 0.25, 0, 1}, asset.MaterialType.Record(s.export().draft("material/Glow")).BaseColor)
	})
}

// testInterface draws the menu and the panels, and uses what they offer.
func testInterface(s studio) {
	s.do(`import layout; put("Lamp", bpy.data.lights.new("Lamp", "AREA"))`)
	assert.Contains(s, get[[]string](s, `layout.export_menu()`), "Quarry (.pak): export_scene.quarry")
	scene := []string{"Export Pak...: export_scene.quarry", "Live Link", "Scripts"}
	assert.Equal(s, map[string][]string{"Scene": scene}, get[map[string][]string](s, `layout.tab("Quarry")`))

	s.do(`
		guard = instance("Guard", collection("Kit"))
		enter("OBJECT", guard)
		bpy.context.window_manager.quarry_live = True
		addon.live.link.tick()`)
	s.export()
	assert.Equal(s, map[string][]string{
		"Scene": {
			scene[0], "Export level.pak: export_scene.quarry_again", "Live Link", "Save this file in your project", "Scripts",
		},
		"Object":   {"ID: Guard", ": object.quarry_renew_id", "Stands For", "Scripts", "Tags", "Kit", "Scripts"},
		"Problems": {`Object "Lamp"`, ": object.quarry_select", "an area light becomes a", "wide spot light"},
	}, get[map[string][]string](s, `layout.tab("Quarry")`))

	s.do(`bpy.context.window_manager.quarry_live = False; stages.rig()`)
	assert.Subset(s, get[[]string](s, `
		material("Skin", objects("Arm").data)
		enter("OBJECT", objects("Arm"))
		layout.tab("Quarry")["Object"]`), []string{"ID: Arm", "Skin"})
	assert.Subset(s, get[[]string](s, `
		enter("POSE", objects("Rig"))
		objects("Rig").data.bones.active = objects("Rig").data.bones["Lower"]
		layout.tab("Quarry")["Object"]`), []string{"ID: Rig", "Lower"})
}
