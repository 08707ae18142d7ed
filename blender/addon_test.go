package blender_test

import (
	"testing"

	"github.com/quarry/quarry/internal/blendertest"
)

// TestAddon shares one Blender, which has installed the zip, among all the tests.
func TestAddon(t *testing.T) {
	t.Setenv("QUARRY_HOME", t.TempDir())
	b := blendertest.Start(t)
	t.Log("Blender", blendertest.Get[string](t, b, `bpy.app.version_string`))
	for _, c := range []struct {
		name string
		test func(studio)
	}{
		{"Poses", testPoses},
		{"Sharing", testSharing},
		{"Attributes", testAttributes},
		{"Actions", testActions},
		{"Materials", testMaterials},
		{"Furniture", testFurniture},
		{"Layouts", testLayouts},
		{"IDs", testIDs},
		{"Copies", testCopies},
		{"Habits", testHabits},
		{"Interface", testInterface},
		{"Untouched", testUntouched},
		{"Warnings", testWarnings},
		{"Failures", testFailures},
		{"CommandLine", testCommandLine},
		{"Link", testLink},
		{"Build", testBuild},
		{"Unregister", testUnregister},
		{"Corpus", testCorpus},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(newStudio(t, b)) })
	}
}

// run starts a subtest with an empty scene and a project of its own.
func (s studio) run(name string, test func(studio)) {
	s.Run(name, func(t *testing.T) { test(newStudio(t, s.blender)) })
}
