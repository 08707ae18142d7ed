package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/quarry/quarry/internal/calibrate"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

type calibrateCommand struct {
	Output  string `short:"o" placeholder:"FILE" help:"The .profile file to write. The default is to print it."`
	Profile string `default:"desktop" placeholder:"NAME|FILE" help:"Where the cooking settings, the frame time and whatever is not measured come from. The default is desktop."`
	Disk    string `default:"." placeholder:"DIR" help:"A folder on the disk that the game is read from. The default is the current one."`
}

func (*calibrateCommand) Help() string {
	return `It measures cores, memory and the disk, and in a build with the tag gl the GPU too. Run it while the machine is idle. Examples:

	quarry calibrate -o laptop.profile
	quarry check assets --profile laptop.profile`
}

type calibrateResult struct {
	calibrate.Machine
	File     string   `json:"file,omitempty"`
	Profile  string   `json:"profile"`
	Warnings []string `json:"warnings"`
}

func (c *calibrateCommand) Run(in *invocation) error {
	if c.Output != "" && !strings.EqualFold(filepath.Ext(c.Output), ".profile") {
		return usageError{about(c.Output, errors.New("a profile's name must end in .profile"))}
	}
	p, err := findProfile(c.Profile)
	if err != nil {
		return err
	}
	if _, err := os.ReadDir(c.Disk); err != nil {
		return about(c.Disk, err)
	}
	m, gaps, err := calibrate.Measure(in.ctx, c.Disk)
	if err != nil {
		return err
	}
	p.Budget.FrameTime = cmp.Or(p.Budget.FrameTime, profile.Desktop().Budget.FrameTime)
	p.Budget = m.Budget(p.Budget)
	text, err := p.Format()
	if err != nil {
		return err
	}
	in.say("warning: ", gaps...)
	result := calibrateResult{m, c.Output, "; Measured: " + measurements(m) + "\n" + string(text), messages(gaps...)}
	if c.Output == "" {
		return in.print(result, func(w io.Writer) { fmt.Fprint(w, result.Profile) })
	}
	if err := writeWhole(c.Output, []byte(result.Profile)); err != nil {
		return err
	}
	return in.print(result, func(w io.Writer) { fmt.Fprintf(w, "%s: %s\n", names.Printable(c.Output), measurements(m)) })
}

// measurements lists, on one line, those that were made.
func measurements(m calibrate.Machine) string {
	list := []string{count(m.Cores, "core")}
	add := func(measured int64, text string) {
		if measured > 0 {
			list = append(list, text)
		}
	}
	add(m.Memory, size(m.Memory)+" of memory")
	add(m.ReadRate, size(m.ReadRate/8)+"/s from the disk")
	add(m.GPUMemory, size(m.GPUMemory)+" of GPU memory")
	add(m.TriangleRate, fmt.Sprintf("%.1f million triangles/s on %s", float64(m.TriangleRate)/1e6, names.Printable(m.GPU)))
	return strings.Join(list, ", ")
}
