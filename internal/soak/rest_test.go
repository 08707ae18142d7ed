//go:build linux

package soak_test

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/simd"
)

func unless(ok bool, format string, args ...any) string {
	if ok {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// restart ends one of the programs, in turn, and starts it again.
func (w *world) restart(round int) {
	switch round % 4 {
	case 1:
		w.stopGame()
		w.startGame()
	case 2:
		require.NoError(w.t, w.hub.Close())
		var err error
		w.hub, err = editor.Serve(w.root, editor.HubOptions{Cook: w.cooking})
		require.NoError(w.t, err)
	case 3:
		w.restartEditor()
	default:
		return
	}
	w.counts["restarts"]++
}

// restartEditor closes it with an unsaved edit, which the game must lose and the next editor recover.
func (w *world) restartEditor() {
	place := simd.At(0, float32(w.nextVersion()), -50)
	w.moveCrate(place)
	w.until(func() string { return w.yardsDiffer(w.game) })
	require.NoError(w.t, w.editor.Close())
	g := w.game.Scene()
	w.until(func() string {
		return unless(g.Local(dbtest.Node(w.t, w.game, g.Root(), "crate")) != place, "the game keeps the edit of an editor that has left")
	})
	w.mountEditor()
	recovered, err := w.editor.Recover()
	require.NoError(w.t, err)
	require.Contains(w.t, recovered, yard)
}

// catchUp waits until both databases have the latest of everything.
func (w *world) catchUp() {
	for i := range pictures {
		w.renew(scripts+i, w.nextVersion()) // it may be broken
	}
	w.tool.SetProfile(profile.Budget{})
	r, err := w.tool.Request(w.t.Context(), jobs.Normal, stamped...)
	require.NoError(w.t, err)
	defer r.Release()
	w.until(func() (complaint string) {
		for i, h := range r.Handles() {
			got, want := slices.Concat(w.versionsOnGPU(h), w.versionsInMemory(w.tool, h)), w.latest(stamped[i])
			if info, _ := w.tool.Info(h); want == nil {
				complaint = cmp.Or(complaint, unless(info.Err != nil, "%s is damaged, and has no error", info.Name))
			} else {
				complaint = cmp.Or(complaint, unless(slices.Equal(slices.Compact(got), want), "%+v has the versions %v, and not %v", info, got, want))
			}
		}
		for _, name := range []string{scriptName(0), scriptName(1), pictureName(0)} {
			got := w.versionsInMemory(w.game, dbtest.Find(w.t, w.game, name))
			complaint = cmp.Or(complaint, unless(slices.Equal(got, w.latest(name)), "the game's %s has the version %v", name, got))
		}
		return cmp.Or(complaint, w.yardsDiffer(w.tool), w.yardsDiffer(w.game),
			unless(len(w.editor.Problems())+len(w.follower.Problems()) == 0, "there are problems"))
	})
}

// latest returns the one version that an asset should have, or none if that is damaged.
func (w *world) latest(name string) []uint16 {
	if version, isSource := w.versions[name]; isSource {
		return []uint16{version}
	}
	i := max(slices.Index(series(blobs, blobName), name), slices.Index(series(textures, textureName), name))
	for _, l := range slices.Backward(w.mounted) {
		if l.damaged && name == blobName(0) {
			break
		} else if l.has(i) {
			return []uint16{l.version}
		}
	}
	return nil
}

// yardsDiffer says how an instance of the yard is not as the editor's document has it.
func (w *world) yardsDiffer(d *db.DB) (complaint string) {
	s, key := w.yard()
	want, _, _ := s.Node(key)
	tags := 0
	for range s.Children(key) {
		tags++
	}
	g := d.Scene()
	for top := range g.Children(g.Root()) {
		if _, scene := g.Instance(top); d.Identify(scene).Name == yard {
			crate := dbtest.Node(w.t, d, top, "crate")
			below := len(slices.Collect(g.Walk(crate))) - 1
			complaint = cmp.Or(complaint, unless(g.Local(crate) == want.Local && below == tags,
				"a crate is at %v with %d tags, and not at %v with %d", g.Local(crate), below, want.Local, tags))
		}
	}
	return complaint
}

// rest lets go of everything in the tool, and waits until it is gone.
func (w *world) rest() {
	require.NoError(w.t, w.tool.Scene().Check())
	require.NoError(w.t, w.game.Scene().Check())
	for len(w.spawned) > 0 {
		w.destroy()
	}
	w.until(func() string {
		w.tool.Collect()
		w.game.Collect()
		m, held := w.tool.Metrics(), slices.DeleteFunc(w.tool.Survey(), func(info db.Info) bool { return info.Refs == 0 })
		return cmp.Or(
			unless(len(held) == 0, "these still have references: %+v", held),
			unless(m.Bytes == 0 && m.Queued+m.InFlight == 0, "there is still data: %+v", m),
			unless(w.device.Objects() == 0, "the device still has %d objects", w.device.Objects()))
	})
	for len(w.mounted) > 1 {
		w.toggle(&w.mounted[1])
	}
	for _, info := range w.tool.Survey() { // so that the count of handles does not depend on which have been sought
		_, _ = w.tool.FindID(info.ID)
	}
	w.frame()
}
