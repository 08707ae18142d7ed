//go:build gl && cgo && linux

package viewer

import (
	"bufio"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/testenv"
)

const screenSide = 320

// A desktop is an X server of the test's own, with quarry-view in its top left corner.
type desktop struct {
	*testing.T
	display string // as an environment variable
	screen  string // the file in which the server keeps its pixels
	program *exec.Cmd
}

func newDesktop(t *testing.T, args ...string) *desktop {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts an X server")
	}
	testenv.Tool(t, "xdotool")
	folder := t.TempDir()
	server := exec.Command(testenv.Tool(t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-noreset",
		"-screen", "0", "320x320x24", "-fbdir", folder)
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	start(t, server)
	number, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err, "Xvfb did not start")

	d := &desktop{t, "DISPLAY=:" + strings.TrimSpace(number), filepath.Join(folder, "Xvfb_screen0"), command(t, append(args, "--size", "320x320")...)}
	d.program.Env, d.program.Stderr = append(d.program.Env, d.display), t.Output()
	start(t, d.program)
	return d
}

// start runs a process until the test ends.
func start(t *testing.T, c *exec.Cmd) {
	t.Helper()
	require.NoError(t, c.Start())
	t.Cleanup(func() {
		_ = c.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = c.Wait()
	})
}

// do has xdotool work the mouse and the keyboard.
func (d *desktop) do(actions string) {
	d.Helper()
	c := exec.Command("xdotool", strings.Fields(actions)...)
	c.Env = append(os.Environ(), d.display)
	output, err := c.CombinedOutput()
	require.NoError(d, err, "%s", output)
}

// look returns the screen. An XWD file ends with its pixels, as BGRX.
func (d *desktop) look() picture {
	d.Helper()
	data, err := os.ReadFile(d.screen)
	require.NoError(d, err)
	p := picture{image.NewRGBA(image.Rect(0, 0, screenSide, screenSide))}
	copy(p.Pix, data[len(data)-len(p.Pix):])
	for pixel := range slices.Chunk(p.Pix, 4) {
		pixel[0], pixel[2], pixel[3] = pixel[2], pixel[0], 255
	}
	return p
}

// await returns the screen once it shows something.
func (d *desktop) await(what string, shows func(picture) bool) picture {
	d.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		p := d.look()
		if shows(p) {
			return p
		}
		require.True(d, time.Now().Before(deadline), "waiting for %s, with red at %v", what, p.around(red))
	}
}

// awaitRed waits for red to fill a rectangle, give or take a pixel.
func (d *desktop) awaitRed(what string, want image.Rectangle) {
	d.Helper()
	d.await(what, func(p picture) bool {
		got := p.around(red)
		return got.In(want.Inset(-1)) && want.Inset(1).In(got)
	})
}

func centred(side int) image.Rectangle {
	return image.Rect(0, 0, screenSide, screenSide).Inset((screenSide - side) / 2)
}

func TestTheWindowObeysMouseAndKeyboard(t *testing.T) {
	// From this far, a unit is 40 pixels, as it is through the scene's camera.
	d := newDesktop(t, level(t, slidingQuad+place(0, 0, "quad", "blue", "(euler 0 180 0)"), slide(t)), "--eye", "0,0,10.99")
	d.awaitRed("the quad", centred(80))
	d.await("the readout", func(p picture) bool { return p.count(white) > 500 })
	d.do("mousemove 10 160 key h")
	d.await("no readout", func(p picture) bool { return p.count(white) == 0 })

	d.do("click 4")
	d.awaitRed("a zoom", centred(94))
	d.do("click 5 mousedown 2 mousemove 60 130 mouseup 2")
	d.awaitRed("a pan", centred(80).Add(image.Pt(50, -30)))
	d.do("key c")
	d.awaitRed("the scene's camera", centred(80))

	halfTurn := strings.Repeat("mousemove 10 160 mousedown 1 mousemove 310 160 mouseup 1 ", 2)
	d.do(halfTurn)
	d.await("the back", func(p picture) bool {
		return p.count(red) == 0 && p.around(blue).Dx() > 70 && centred(40).In(p.around(blue))
	})
	d.do(halfTurn + "mousemove 10 160 mousedown 3 mousemove 70 160 mouseup 3")
	d.await("a look to the right", func(p picture) bool { return p.count(red) > 5000 && p.around(red).Max.X < 160 })
	d.do("key c keydown s")
	d.await("flying back", func(p picture) bool { return p.count(red) > 0 && p.around(red).In(centred(60)) })
	d.do("keyup s key f")
	d.await("the framed scene", func(p picture) bool { return p.around(red).Dx() > 280 })

	d.do("key c key space key n") // the clip waits for the pause to end
	d.awaitRed("the scene's camera", centred(80))
	time.Sleep(200 * time.Millisecond)
	require.Equal(t, centred(80), d.look().around(red), "it moves while it is paused")
	d.do("key space")
	d.await("the clip", func(p picture) bool { return p.around(red).Min.X > 160 })

	d.do("search --name quarry-view windowsize 320 160")
	d.await("half the size", func(p picture) bool { return p.around(red).Dy() == 40 })
	d.do("mousemove 10 10 key Escape")
	require.NoError(t, d.program.Wait())
}

func TestTheWindowShowsWhatIsSaved(t *testing.T) {
	folder := project(t)
	d := newDesktop(t, folder, "--camera", "eye")
	d.awaitRed("the quad", centred(80))
	save(t, folder, "hall.scene", hall(2))
	moved := centred(80).Add(image.Pt(80, 0))
	d.awaitRed("the moved quad", moved)

	// The readout's panel is the only thing at the left edge.
	panel := func(p picture) (height int) {
		for p.RGBAAt(0, height) == p.RGBAAt(0, 0) && p.RGBAAt(0, height) != empty {
			height++
		}
		return height
	}
	usual := panel(d.await("the readout", func(p picture) bool { return panel(p) > 0 }))
	save(t, folder, "paint.material", "(material (unlit) (base-")
	d.await("an error in the readout", func(p picture) bool { return panel(p) > usual && p.at(2, -0.5) == red })
	save(t, folder, "paint.material", "(material (unlit) (base-color 0 1 0))")
	d.await("the new paint", func(p picture) bool { return panel(p) == usual && p.around(green) == moved })
}
