//go:build gl && cgo && linux

package viewer

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/gltest"
	"github.com/quarry/quarry/serialize/pak"
)

// command returns quarry-view, to be run without a display.
func command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	c := exec.CommandContext(t.Context(), self, args...)
	c.Env = append(os.Environ(), asProgram+"=1", "DISPLAY=", "WAYLAND_DISPLAY=")
	return c
}

// invoke runs a command line in this process, and returns its exit status and its messages.
func invoke(t *testing.T, args ...string) (status int, messages string) {
	t.Helper()
	gltest.Context(t).Close()
	var stdout, stderr strings.Builder
	status = run(args, &stdout, &stderr)
	require.Empty(t, stdout.String())
	return status, stderr.String()
}

// shoot takes a screenshot of 64×64 pixels.
func shoot(t *testing.T, args ...string) (p picture, status int, messages string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shot.png")
	status, messages = invoke(t, append(args, "--size", "64x64", "--screenshot", path)...)
	data, err := os.ReadFile(path)
	require.NoError(t, err, messages)
	decoded, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	require.Equal(t, image.Rect(0, 0, 64, 64), decoded.Bounds())
	p = picture{image.NewRGBA(decoded.Bounds())}
	draw.Draw(p, p.Rect, decoded, image.Point{}, draw.Src)
	return p, status, messages
}

// project returns a folder whose hall.scene shows a red quad, as a level would.
func project(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	save(t, folder, "quad.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\no Quad\nf 1 2 3 4\n")
	save(t, folder, "paint.material", "(material (unlit) (base-color 1 0 0))")
	save(t, folder, "hall.scene", hall(0))
	return folder
}

func hall(x float64) string { return scene(place(x, 0, "quad.obj#mesh/Quad", "paint.material", "")) }

func save(t *testing.T, folder, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
}

func TestAScreenshotFramesTheScene(t *testing.T) {
	p, status, messages := shoot(t, level(t, place(100, 50, "quad", "red", "(scale 20)")))
	require.Zero(t, status)
	require.Empty(t, messages)
	quad := p.around(red)
	require.True(t, quad.In(p.Rect.Inset(1)), "%v is cut off", quad)
	require.Greater(t, max(quad.Dx(), quad.Dy()), 48)
}

func TestEachKindOfSource(t *testing.T) {
	folder := project(t)
	for _, args := range [][]string{
		{level(t, place(0, 0, "quad", "red", ""))},
		{filepath.Join(folder, "hall.scene")},
		{filepath.Join(folder, "hall.scene"), "--profile", "low"},
		{folder},
		{folder, "--scene", "hall.scene"},
	} {
		p, status, messages := shoot(t, append(args, "--camera", "eye")...)
		require.Zero(t, status, messages)
		require.Equal(t, image.Rect(24, 24, 40, 40), p.around(red), args)
	}
}

func TestAScreenshotShowsAPose(t *testing.T) {
	path := level(t, slidingQuad, slide(t))
	p, status, messages := shoot(t, path, "--camera", "eye", "--play", "slide", "--time", "0.25")
	require.Zero(t, status, messages)
	require.Equal(t, image.Rect(32, 24, 48, 40), p.around(red))
}

func TestABlankScreenshotIsExplained(t *testing.T) {
	_, status, messages := shoot(t, level(t, place(0, 0, "quad", "red", "(euler 0 180 0)")))
	require.Zero(t, status)
	require.Contains(t, messages, "shot.png is blank")
}

func TestABrokenNeighbourIsOnlyAWarning(t *testing.T) {
	folder := project(t)
	save(t, folder, "attic.scene", "(scene")
	p, status, messages := shoot(t, folder, "--camera", "eye")
	require.Zero(t, status)
	require.Contains(t, messages, "warning: attic.scene:1:")
	require.Equal(t, 16*16, p.count(red))
}

func TestADamagedAssetIsShownAndReported(t *testing.T) {
	stripes := []color.RGBA{red, green, blue, white, blue, green, red}
	path := level(t, place(-2, 0, "quad", "red", "")+place(2, 0, "quad", "striped", ""),
		strip("stripes", 0, stripes...), material(t, "striped", `(unlit) (texture base-color "stripes")`))
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data[bytes.Index(data, pixels(stripes...))]--
	require.NoError(t, os.WriteFile(path, data, 0o666))

	p, status, messages := shoot(t, path, "--camera", "eye")
	require.Equal(t, 1, status)
	require.Contains(t, messages, "stripes")
	p.expect(t, -2, 0, red, "what is whole")
	c := p.at(2, 0)
	require.True(t, c.R == c.B && c.R > 100 && c.G < 10, "the placeholder is %v, and not magenta", c)
}

func TestTheDemoLevel(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles many shaders")
	}
	p, status, messages := shoot(t, "../../testdata/demo/level.glb", "--camera", "Camera")
	require.Zero(t, status)
	require.Empty(t, messages)
	pond, roof := p.RGBAAt(22, 36), p.RGBAAt(50, 35)
	require.Greater(t, int(pond.B), int(pond.R)+30, "the pond is %v", pond)
	require.Greater(t, int(roof.R), int(roof.G)+80, "the roof is %v", roof)
}

func TestMistakesAreExplained(t *testing.T) {
	good, folder := level(t, slidingQuad, slide(t)), project(t)
	save(t, folder, "broken.scene", "(scene\n  (table))")
	shot := filepath.Join(t.TempDir(), "shot.png")
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{nil, 2, "<src>"},
		{[]string{good, "--size", "0x9"}, 2, `"0x9" is not a width and a height`},
		{[]string{good, "--eye", "1,2"}, 2, `"1,2" is not a point`},
		{[]string{good, "--eye", "1,2,3", "--target", "1,2,3"}, 2, "some way from the target"},
		{[]string{good, "--profile", "lwo"}, 2, "low"},
		{[]string{good, "--scene", "tset.scene"}, 1, "test.scene"},
		{[]string{good, "--camera", "eyes"}, 1, `no camera "eyes"`},
		{[]string{good, "--play", "glide"}, 1, "slide"},
		{[]string{filepath.Join(folder, "gone\x1b[2J.glb")}, 1, "gone"},
		{[]string{filepath.Join(folder, "broken.scene")}, 1, "broken.scene:2:"},
		{[]string{folder, "--scene", "hal.scene"}, 1, "hall.scene"},
		{[]string{filepath.Join(folder, "paint.material")}, 1, "has no scene to show"},
		{[]string{dbtest.Pak(t, pak.Raw, dbtest.Material("lonely"))}, 1, "has no scene to show"},
	} {
		status, messages := invoke(t, append(c.args, "--screenshot", shot)...)
		require.Equal(t, c.status, status, "%v: %s", c.args, messages)
		require.Contains(t, messages, c.says)
		require.NotContains(t, messages, "\x1b")
		require.NoFileExists(t, shot)
	}
}

func TestAScreenshotNeverWritesIntoTheOldFile(t *testing.T) {
	folder := t.TempDir()
	old, shot := filepath.Join(folder, "old.png"), filepath.Join(folder, "shot.png")
	require.NoError(t, os.WriteFile(old, []byte("old"), 0o666))
	require.NoError(t, os.Link(old, shot))
	status, messages := invoke(t, level(t, ""), "--size", "8x8", "--screenshot", shot)
	require.Zero(t, status, messages)
	for path, start := range map[string]string{old: "old", shot: "\x89PN"} {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, start, string(data[:3]))
	}
}

func TestWhatTheMachineLacksIsExplained(t *testing.T) {
	path, folder := level(t, ""), t.TempDir()
	noDriver := command(t, path, "--screenshot", filepath.Join(folder, "shot.png"))
	noDriver.Env = append(noDriver.Env, "__EGL_VENDOR_LIBRARY_FILENAMES="+filepath.Join(folder, "none.json"))
	for says, c := range map[string]*exec.Cmd{"libegl-mesa0": noDriver, "use --screenshot": command(t, path)} {
		output, _ := c.CombinedOutput()
		require.Equal(t, 1, c.ProcessState.ExitCode())
		require.Contains(t, string(output), says)
		require.Equal(t, 1, bytes.Count(output, []byte("\n")), "%s", output)
	}
}

func TestOnlyThePublicAPIIsUsed(t *testing.T) {
	const module = "github.com/quarry/quarry/"
	output, err := exec.Command("go", "list", "-tags", "gl", "-f", `{{join .Imports "\n"}}`,
		module+"cmd/quarry-view", module+"internal/viewer", module+"internal/egl").Output()
	require.NoError(t, err)
	var internal []string
	for path := range strings.FieldsSeq(string(output)) {
		if strings.Contains(path+"/", "/internal/") {
			internal = append(internal, strings.TrimPrefix(path, module))
		}
	}
	require.ElementsMatch(t, []string{"internal/viewer", "internal/egl", "internal/atomicfile", "internal/names"}, internal)
}
