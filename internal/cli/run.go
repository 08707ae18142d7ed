package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/atomicfile"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/jobs"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/scenegraph"
)

type runCommand struct {
	Paks   []string      `arg:"" name:"pak" help:"The paks to mount, the lowest first."`
	Scene  string        `placeholder:"SCENE" help:"The scene to spawn. The default is every scene in the paks."`
	Frames uint32        `default:"60" placeholder:"N" help:"Update for this many frames (default 60), and until loading ends."`
	Budget profile.Bytes `default:"512MiB" placeholder:"SIZE" help:"The memory for bulk data (default 512MiB). Scenes that do not fit it together run one after another."`
	Trace  string        `placeholder:"FILE" help:"Write a trace of jobs and loads, which ui.perfetto.dev opens."`
}

func (*runCommand) Help() string {
	return `Examples:

	quarry run game.pak
	quarry run game.pak patch.pak --scene levels/hall.scene --budget 64MiB --trace run.json`
}

type runResult struct {
	Nodes     int    `json:"nodes"`
	Kernel    string `json:"kernel"`
	Ready     int    `json:"ready"`
	Failed    int    `json:"failed"`
	Evictions int64  `json:"evictions"`
	PeakBytes int64  `json:"peak_bytes"`

	Scenes      int      `json:"scenes"`
	Rounds      int      `json:"rounds"`
	Frames      int      `json:"frames"`
	BudgetBytes int64    `json:"budget_bytes"`
	LoadSeconds float64  `json:"load_seconds"`
	NsPerNode   float64  `json:"ns_per_node"`
	Warnings    []string `json:"warnings"`
	Errors      []string `json:"errors"`
}

func (c *runCommand) Run(in *invocation) error {
	if c.Budget == 0 {
		return usageError{errors.New("--budget: it must be more than nothing")}
	}
	options := db.Options{Budget: int64(c.Budget)}
	if c.Trace != "" {
		options.Jobs.Trace = jobs.NewTrace()
	}
	d, err := in.mount(options, c.Paks)
	if err != nil {
		return err
	}
	defer d.Close()
	cast, err := c.cast(d)
	if err != nil {
		return err
	}
	p := newPlayer(in, d, int(c.Frames), options)
	if err := p.play(cast); err != nil {
		return err
	}
	if c.Trace != "" {
		p.failures = append(p.failures, c.writeTrace(options.Jobs.Trace))
	}
	var warning error
	if p.overBudget {
		warning = fmt.Errorf("one scene alone needs more than the budget of %s", size(options.Budget))
	}
	in.say("warning: ", warning)
	result := p.result()
	result.Warnings = messages(warning)
	return errors.Join(append(p.failures, in.print(result, result.write))...)
}

// cast returns what to run: the chosen scene, or all scenes, or if there are none all assets.
func (c *runCommand) cast(d *db.DB) ([]db.Info, error) {
	if c.Scene == "" {
		if scenes := d.List("", asset.SceneType.Name()); len(scenes) > 0 {
			return scenes, nil
		}
		return d.List("", ""), nil
	}
	h, err := find(d, c.Scene)
	if err != nil {
		return nil, err
	}
	info, _ := d.Info(h)
	if info.Type != asset.SceneType.Name() {
		return nil, fmt.Errorf("%s is a %s, not a Scene", names.Printable(info.Name), names.Printable(info.Type))
	}
	return []db.Info{info}, nil
}

func (c *runCommand) writeTrace(trace *jobs.Trace) error {
	target, _ := os.Stat(c.Trace)
	for _, path := range c.Paks {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, target) {
			return about(c.Trace, errors.New("the trace would overwrite this pak: choose another file"))
		}
	}
	return atomicfile.Write(c.Trace, func(f *os.File) error {
		_, err := trace.WriteTo(f)
		return err
	})
}

func (p *player) result() runResult {
	metrics := p.d.Metrics()
	r := runResult{
		Nodes: p.nodes, Kernel: scenegraph.Kernel(), Evictions: metrics.Evictions, PeakBytes: metrics.PeakBytes,
		Scenes: p.scenes, Rounds: p.rounds, Frames: p.frames, BudgetBytes: p.budget,
		LoadSeconds: p.loading.Seconds(), Errors: messages(p.failures...),
	}
	for _, ready := range p.ready {
		if ready {
			r.Ready++
		} else {
			r.Failed++
		}
	}
	if p.nodes > 0 {
		r.NsPerNode = float64(p.updating) / float64(p.nodes)
	}
	return r
}

func (r runResult) write(w io.Writer) {
	loading := time.Duration(r.LoadSeconds * float64(time.Second)).Round(10 * time.Microsecond)
	fmt.Fprintf(w, "scenes   %d, in %s and %s\n", r.Scenes, count(r.Rounds, "round"), count(r.Frames, "frame"))
	fmt.Fprintf(w, "assets   %d ready, %d failed, in %v\n", r.Ready, r.Failed, loading)
	fmt.Fprintf(w, "memory   %s at the peak, of %s; %s\n", size(r.PeakBytes), size(r.BudgetBytes), count(int(r.Evictions), "eviction"))
	fmt.Fprintf(w, "kernel   %s\n", r.Kernel)
	fmt.Fprintf(w, "nodes    %d\n", r.Nodes)
	if r.Nodes > 0 {
		fmt.Fprintf(w, "update   %.1f ns per node, with every node moved\n", r.NsPerNode)
	}
}
