// Package testenv finds the outside programs that tests check Quarry against, and sets
// guard pages around the memory that they give to assembly.
package testenv

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
)

// Tool returns the path of the named program. If it is not installed the test
// is skipped, except in CI, where it fails.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Blender is Tool for Blender, which takes seconds to start, so -short skips the test.
func Blender(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("Blender is too slow for -short")
	}
	return Tool(t, "blender")
}

// Missing ends a test that cannot run without what: as a skip on a user's
// machine, and as a failure in CI, which installs everything.
func Missing(t testing.TB, what string) {
	t.Helper()
	if runtime.GOOS == "js" {
		t.Skipf("wasm cannot start %s; the same test runs natively", what)
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing, and CI must install it", what)
	}
	t.Skipf("%s is not installed", what)
}
