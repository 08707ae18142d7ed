package blender_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/loaders"
)

// A preview is a game that follows a hub, to which the studio is linked.
type preview struct {
	game
	hub      *editor.Hub
	follower *editor.Follower
}

// serve starts a hub. To save a Blender for each save, it cooks every .blend file to an empty scene.
func (s studio) serve() *editor.Hub {
	var o editor.HubOptions
	o.Cook.Loaders = loaders.Set{{Name: "empty", Extensions: []string{".blend"}, Load: func(src *loaders.Source) ([]*asset.Draft, error) {
		d, err := asset.NewScene().Draft()
		return []*asset.Draft{d.As(src.Dep)}, err
	}}}
	return s.serveWith(o)
}

func (s studio) serveWith(o editor.HubOptions) *editor.Hub {
	hub, err := editor.Serve(s.root, o)
	require.NoError(s, err)
	s.Cleanup(func() { hub.Close() })
	return hub
}

// link saves the scene and turns the link on. In the background Blender runs no timers,
// so the tests call tick for the next one, and settle for the one after a pause.
func (s studio) link(hub *editor.Hub) preview {
	s.Cleanup(func() { s.do(`bpy.context.window_manager.quarry_live = False`) })
	s.do(`
		from unittest import mock
		clock = [0.0]
		def tick(seconds=0):
		    clock[0] += seconds
		    with mock.patch.object(addon.live, "monotonic", lambda: clock[0]):
		        bpy.context.view_layer.update()
		        addon.live.link.tick()
		def settle():
		    tick()
		    tick(1e6)
		bpy.context.window_manager.quarry_live = True
		settle()`)
	d := dbtest.Open(s, db.Options{})
	follower, err := editor.Follow(d, s.root, editor.FollowOptions{Blocking: true})
	require.NoError(s, err)
	s.Cleanup(func() { follower.Close() })
	return preview{s.spawn(d, "level.blend"), hub, follower}
}

// sent runs code, and returns what the add-on sends meanwhile.
func (p preview) sent(code string) []string {
	p.Helper()
	p.do(`
		def spy(name):
		    return mock.patch.object(addon.hub.Batch, name, autospec=True, side_effect=getattr(addon.hub.Batch, name))
		with spy("push") as pushes, spy("move") as moves, spy("drop") as drops:
		    exec(__import__("textwrap").dedent(args[0]))`, code)
	return get[[]string](p.studio, `(
		sorted(draft.dep.name.removeprefix("level.blend#") for call in pushes.call_args_list for draft in call.args[1])
		+ ["move" for call in moves.call_args_list for _ in call.args[2]]
		+ ["drop" for call in drops.call_args_list for _ in call.args[1]])`)
}

// until updates the game until it shows something, and returns the assets that were reloaded on the way.
func (p preview) until(shown func() bool) (changed []string) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		p.db.Update()
		for _, e := range p.follower.Events() {
			if e.Kind == editor.Changed {
				changed = append(changed, strings.TrimPrefix(e.Name, "level.blend#"))
			}
		}
		if shown() {
			return changed
		}
		require.True(p, time.Now().Before(deadline), "it never showed: %v %v", p.follower.Problems(), p.problems())
	}
}

// catchUp waits for all that has been sent, by sending a move after it, and then compares the scenes.
func (p preview) catchUp() {
	p.Helper()
	x := get[float32](p.studio, `objects("Flag").location.x += 1; tick(); objects("Flag").location.x`)
	p.until(func() bool {
		flag, absent := p.db.Scene().Find(p.top, "Flag") // a game that joins a new hub before Blender does shows the saved file
		return absent == nil && p.db.Scene().Local(flag).Position.X == x
	})
	p.matchesBlender()
	assert.Empty(p, p.sent(`settle()`), "what the short cuts left unsent")
}

func testLink(s studio) {
	const room = `
		put("Flag")
		wall = put("Wall", prism("Wall"))
		poster = material("Poster", wall.data)
		picture = show(poster, bpy.data.images.load(png(root + "/poster.png", (1, 2, 3, 255)))).image
		material("Paint", put("Door", prism("Door"), wall, location=(1, 0, 0)).data)
		save(root + "/level.blend")`
	pixels := func(p preview, want ...byte) []string {
		texture := p.part("texture/poster.png")
		return p.until(func() bool { return slices.Equal(p.db.Parts(texture)[0], want) })
	}

	s.run("a save shows new pixels and reloads nothing else", func(s studio) {
		s.do(room)
		cooked := make(chan editor.Event, 16)
		hub := s.serveWith(editor.HubOptions{Report: func(e editor.Event) { cooked <- e }})
		hub.CookAll(s.Context())
		require.NoError(s, (<-cooked).Err)
		p := s.link(hub)
		revisions := func() (all []string) {
			for _, info := range p.db.List("", "") {
				h := dbtest.Find(s, p.db, info.Name)
				all = append(all, fmt.Sprint(info.Name, h, p.db.Revision(h)))
			}
			return all
		}
		before := revisions()
		s.do(`paint(picture, (5, 5, 5, 255)); picture.pack()`)
		assert.Equal(s, []string{"texture/poster.png"}, p.sent(`paint(picture, (9, 8, 7, 255)); bpy.ops.wm.save_mainfile()`))
		assert.Equal(s, []string{"texture/poster.png"}, pixels(p, 9, 8, 7, 255))

		// The hub cooks the saved file too, which has the image as it was packed. That must not undo the paint.
		p.until(func() bool { return len(cooked) > 0 })
		assert.Equal(s, editor.Changed, (<-cooked).Kind)
		p.catchUp()
		pixels(p, 9, 8, 7, 255)
		others := slices.DeleteFunc(revisions(), func(r string) bool { return slices.Contains(before, r) })
		require.Len(s, others, 1)
		assert.Contains(s, others[0], "texture/poster.png")

		s.do(`bpy.context.window_manager.quarry_live = False`)
		pixels(p, 5, 5, 5, 255)
	})

	s.run("each change sends only itself", func(s studio) {
		s.do(room)
		p := s.link(s.serve())
		door := p.node("Door")
		for _, step := range [][2]string{
			{`objects("Wall").rotation_euler.z = 1; tick()`, "move"},
			{`objects("Door").scale = 1, -2, 0; tick()`, "move"},
			{`socket(poster, "Roughness").default_value = 0.125; tick()`, "material/Poster"},
			{`picture.name = "Print"; objects("Door").data.name = "Slab"; settle()`, ""},
			{`png(root + "/poster.png", (4, 5, 6, 255), (7, 8, 9, 255)); settle()`, "texture/poster.png"},
			{`objects("Door").data.vertices[0].co.z += 1; objects("Door").data.update(); settle()`, "mesh/Door"},
			{`objects("Door").modifiers.new("Row", "ARRAY"); settle()`, "mesh/Door"},
			{`objects("Door").modifiers["Row"].count = 5; settle()`, "mesh/Door"},
			{`objects("Door").quarry_tags = "locked"; settle()`, "level.blend"},
			{`objects("Door").parent = objects("Flag"); settle()`, "level.blend"},
			{`put("Vase", prism("Vase")); settle()`, "level.blend mesh/Vase"},
			{`bpy.data.objects.remove(objects("Vase")); settle()`, "level.blend drop"},
			{`bpy.ops.wm.save_mainfile()`, ""},
		} {
			assert.Equal(s, step[1], strings.Join(p.sent(step[0]), " "), step[0])
			p.catchUp()
		}
		assert.Equal(s, door, p.node("Door"))
		assert.Equal(s, []string{"locked"}, p.db.Scene().Tags(door))
		assert.Equal(s, float32(0.125), db.Get(p.db, asset.MaterialType, p.part("material/Poster")).Roughness)
		pixels(p, 4, 5, 6, 255, 7, 8, 9, 255)
	})

	s.run("awkward scenes keep up", func(s studio) {
		s.do(`put("Flag"); stages.transforms(); stages.instances(); stages.rig(); save(root + "/level.blend")`)
		p := s.link(s.serve())
		for _, change := range []string{
			`objects("Base").scale = 1, 1, 1`,
			`objects("Sheared").location.x = 3`,
			`objects("Stand").rotation_euler.x = 1`,
			`objects("Rock").data.vertices[0].co.x = 2; objects("Rock").data.update()`,
			`objects("Arm").location.z = 1`,
			`objects("Arm").data.shape_keys.key_blocks["Dent"].value = 1`,
			`bpy.context.scene.frame_set(7)`,
			`bpy.data.materials.remove(material("Gone", objects("Rock").data))`,
		} {
			s.do(change + "; settle()")
			p.catchUp()
		}
	})

	s.run("a fault leaves the game as it was", func(s studio) {
		s.do(room)
		p := s.link(s.serve())
		assert.Empty(s, p.sent(`objects("Door").quarry_asset = "a.material"; put("Vase", prism("Vase")); settle()`))
		assert.Contains(s, s.problems(), `Object "Door": the scene rules do not allow a.material under a transform`)
		s.do(`objects("Door").quarry_asset = ""; settle()`)
		assert.Empty(s, s.problems())
		p.catchUp()
	})

	s.run("it waits for a hub, and outlasts one", func(s studio) {
		status := func() string { return get[string](s, `settle(); addon.live.link.status`) }
		s.do(room)
		p := s.link(s.serve())
		assert.Contains(s, status(), "Linked")
		require.NoError(s, p.hub.Close())
		s.do(`objects("Wall").location.y = 4`)
		assert.Equal(s, "Waiting for quarry watch", status())
		s.serve()
		assert.Contains(s, status(), "Linked")
		p.catchUp()

		s.do(`bpy.ops.wm.revert_mainfile(); settle()`)
		p.catchUp()
		s.do(`reset()`)
		assert.Equal(s, "Save this file in your project", status())
	})
}
