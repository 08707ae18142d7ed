package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

// cookFlags are what build and check have in common.
type cookFlags struct {
	Sources []string `arg:"" name:"src" help:"Files, folders or paks."`
	Root    string   `placeholder:"DIR" help:"What names are relative to. The default is the nearest folder upward with a quarry.project file; else the first source if it is a folder; else its folder."`
	Profile string   `default:"desktop" placeholder:"NAME|FILE" help:"editor, desktop (the default), low, or a .profile file."`
	Jobs    uint16   `short:"j" placeholder:"N" help:"How many conversions run at once. The default is one for each CPU."`
	Explain bool     `help:"Say why each source was converted."`
	Stats   bool     `help:"Show what each converter and the slowest sources took."`
	machineFlags
}

func (f *cookFlags) options(in *invocation) (cook.Options, error) {
	p, err := findProfile(f.Profile)
	o := cook.Options{
		Root: f.Root, Profile: &p, Jobs: int(f.Jobs), Loaders: in.Loaders, Registry: in.Registry,
		Progress: func(p cook.Progress) { in.progress.set(p.Done, p.Total, p.Name) },
	}
	again := f.Profile
	if _, builtin := profile.Builtin(again); !builtin {
		again, _ = filepath.Abs(again) // if this fails, so has reading it
	}
	return o, cmp.Or(err, f.equip(in, &o, "--profile="+again))
}

func findProfile(nameOrFile string) (profile.Profile, error) {
	if p, ok := profile.Builtin(nameOrFile); ok {
		return p, nil
	}
	data, err := os.ReadFile(nameOrFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(nameOrFile, `./\`):
		return profile.Profile{}, usageError{fmt.Errorf("--profile: there is no profile %q: %s", nameOrFile, names.Suggest(nameOrFile, profile.Names()))}
	case err != nil:
		return profile.Profile{}, about(nameOrFile, err)
	}
	return profile.Parse(nameOrFile, data)
}

// A cookResult is the JSON of build and check.
type cookResult struct {
	Converted int `json:"converted"`
	Cached    int `json:"cached"`
	Failed    int `json:"failed"`

	Skipped  int      `json:"skipped"`
	Assets   int      `json:"assets"`
	Removed  int      `json:"removed"`
	Bytes    int64    `json:"bytes"`
	Root     string   `json:"root"`
	Warnings []string `json:"warnings"`
	Errors   []string `json:"errors"`
	workResult
}

// reportCooking prints the warnings and the result of cooking, and returns its error.
// Success describes the outcome, if there was no error.
func (f *cookFlags) reportCooking(in *invocation, r cook.Report, err error, success string) error {
	in.say("warning: ", r.Warnings...)
	result := cookResult{
		workResult: workOf(r), Converted: r.Converted, Cached: r.Cached, Failed: r.Failed, Skipped: r.Skipped.Dotted + r.Skipped.Unknown + r.Skipped.Ignored,
		Assets: r.Assets, Removed: r.Removed, Bytes: r.Bytes, Root: r.Root, Warnings: messages(r.Warnings...), Errors: messages(err),
	}
	if r.Failed > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %s failed", r.Failed, count(r.Converted+r.Cached+r.Failed, "source")))
	}
	return errors.Join(err, in.print(result, func(w io.Writer) {
		if f.writeWork(w, r, in.Terminal); err == nil {
			fmt.Fprintf(w, "%s from %s%s%s\n", success, count(r.Converted+r.Cached, "source"), provenance(r), skipped(r.Skipped))
		}
	}))
}

// provenance says how many sources this machine was spared.
func provenance(r cook.Report) string {
	var kinds []string
	if r.Cached > 0 {
		kinds = append(kinds, fmt.Sprint(r.Cached, " cached"))
	}
	if farmed := slices.DeleteFunc(slices.Clone(r.Work), func(w cook.Work) bool { return w.Cached || !w.Remote }); len(farmed) > 0 {
		kinds = append(kinds, fmt.Sprint(len(farmed), " converted by the farm"))
	}
	if kinds == nil {
		return ""
	}
	return " (" + strings.Join(kinds, ", ") + ")"
}

func skipped(s cook.Skipped) string {
	var kinds []string
	if s.Dotted > 0 {
		kinds = append(kinds, count(s.Dotted, "dot file"))
	}
	if s.Unknown > 0 {
		kinds = append(kinds, count(s.Unknown, "file")+" of unknown type")
	}
	if s.Ignored > 0 {
		kinds = append(kinds, count(s.Ignored, "ignored file"))
	}
	if kinds == nil {
		return ""
	}
	return "; skipped " + strings.Join(kinds, ", ")
}
