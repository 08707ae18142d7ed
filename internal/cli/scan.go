package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

type scanCommand struct {
	Dir  string   `arg:"" help:"The folder to scan."`
	From []string `sep:"none" placeholder:"SRC" help:"A file or a folder that counts as used. Repeatable. The default is the project's .scene files or, if it has none, its models and prefabs."`
	Type string   `placeholder:"TYPE" help:"List the sources of one type, such as Texture, and no others."`
	Root string   `placeholder:"DIR" help:"What names are relative to, as for build."`
}

func (*scanCommand) Help() string {
	return `A source is unused if a build of the --from sources would not read it. What only code asks for is unused unless you name it. Examples:

	quarry scan assets
	quarry scan assets --from assets/levels/hall.scene --from assets/sounds --type texture`
}

type scanResult struct {
	Root     string                `json:"root"`
	Types    map[string]*typeTotal `json:"types"`
	Sources  []scannedSource       `json:"sources"`
	From     []string              `json:"from"`
	Unused   []string              `json:"unused"`
	Skipped  int                   `json:"skipped"`
	Warnings []string              `json:"warnings"`
	Errors   []string              `json:"errors"`
}

type typeTotal struct {
	Sources int   `json:"sources"`
	Bytes   int64 `json:"bytes"`
	Unused  int   `json:"unused"`
}

type scannedSource struct {
	Name   string    `json:"name"`
	ID     handle.ID `json:"id"`
	Type   string    `json:"type"`
	Bytes  int64     `json:"bytes"`
	Unused bool      `json:"unused"`
}

// treeOptions are those of the commands that read a project and cook nothing.
func (in *invocation) treeOptions(root string) cook.Options {
	return cook.Options{Root: root, Loaders: in.Loaders, Progress: func(p cook.Progress) { in.progress.set(p.Done, p.Total, p.Name) }}
}

func (c *scanCommand) Run(in *invocation) error {
	found, err := cook.Scan(in.ctx, c.Dir, c.From, in.treeOptions(c.Root))
	if found.Root == "" {
		return err
	}
	result := scanResult{
		Root: found.Root, Types: map[string]*typeTotal{}, Sources: []scannedSource{}, From: orEmpty(found.From), Unused: []string{},
		Skipped: found.Skipped.Dotted + found.Skipped.Unknown + found.Skipped.Ignored, Errors: messages(err),
	}
	types := map[string]bool{}
	for _, s := range found.Sources {
		s.Type = cmp.Or(s.Type, "unreadable")
		if types[s.Type] = true; c.Type == "" || strings.EqualFold(c.Type, s.Type) {
			result.add(scannedSource(s))
		}
	}
	if len(result.Sources) == 0 && len(types) > 0 {
		found.Warnings = append(found.Warnings, fmt.Errorf("no source has the type %q: there are %s", c.Type, strings.Join(slices.Sorted(maps.Keys(types)), ", ")))
	}
	in.say("warning: ", found.Warnings...)
	if result.Warnings = messages(found.Warnings...); err != nil {
		err = errors.Join(err, errors.New("a file that only these sources need may be called unused"))
	}
	return errors.Join(err, in.print(result, func(w io.Writer) {
		result.write(w, c.Type != "")
		fmt.Fprintf(w, "%s, %d unused, going from %s%s\n",
			count(len(result.Sources), "source"), len(result.Unused), count(len(result.From), "root"), skipped(found.Skipped))
	}))
}

func (r *scanResult) add(s scannedSource) {
	total := cmp.Or(r.Types[s.Type], &typeTotal{})
	total.Sources, total.Bytes = total.Sources+1, total.Bytes+s.Bytes
	if s.Unused {
		total.Unused, r.Unused = total.Unused+1, append(r.Unused, s.Name)
	}
	r.Types[s.Type], r.Sources = total, append(r.Sources, s)
}

func (r *scanResult) write(w io.Writer, usedToo bool) {
	for _, s := range r.Sources {
		if s.Unused {
			writeLabelled(w, "unused", []string{s.Name})
		} else if usedToo {
			writeLabelled(w, "used", []string{s.Name})
		}
	}
	const row = "%-15s %7v %11s %7v\n"
	fmt.Fprintf(w, row, "type", "sources", "size", "unused")
	for _, name := range slices.Sorted(maps.Keys(r.Types)) {
		t := r.Types[name]
		fmt.Fprintf(w, row, names.Printable(name), t.Sources, size(t.Bytes), t.Unused)
	}
}
