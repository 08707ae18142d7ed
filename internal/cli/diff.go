package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/pakset"
	"github.com/quarry/quarry/serialize/pak"
)

type diffCommand struct {
	A    string   `arg:"" name:"a" help:"The old pak."`
	B    string   `arg:"" name:"b" help:"The new pak."`
	Base []string `sep:"none" placeholder:"PAK" help:"A pak that A or B is a patch of, unless that is the other one. Repeatable."`
}

func (*diffCommand) Help() string {
	return `A patch stands for all that it gives over its base. Examples:

	quarry diff game-1.0.pak game-1.1.pak
	quarry diff patch1.pak patch2.pak --base game.pak --json`
}

type diffResult struct {
	Added   []difference `json:"added"`
	Removed []difference `json:"removed"`
	Changed []difference `json:"changed"`
	Renamed []difference `json:"renamed"`
}

type difference struct {
	Name     string    `json:"name"`
	OldName  string    `json:"old_name,omitempty"`
	ID       handle.ID `json:"id"`
	Type     string    `json:"type"`
	Bytes    int64     `json:"bytes"`
	OldBytes int64     `json:"old_bytes"`
	What     []string  `json:"what,omitempty"`
	Parts    []int     `json:"parts,omitempty"`
	Gained   []string  `json:"gained,omitempty"`
	Lost     []string  `json:"lost,omitempty"`
}

func (c *diffCommand) Run(in *invocation) error {
	paks, err := pakset.Open(append([]string{c.A, c.B}, c.Base...), pak.Options{})
	if err != nil {
		return err
	}
	defer paks.Close()
	var sides [2]pakset.Stack
	for i := range sides {
		if sides[i], err = paks.Under(paks[i]); err != nil {
			return fmt.Errorf("%w: give that pak with --base", err)
		}
	}
	result := diffResult{[]difference{}, []difference{}, []difference{}, []difference{}}
	for _, change := range pakset.Diff(sides[0], sides[1]) {
		result.add(change)
	}
	return in.print(result, result.write)
}

func (r *diffResult) add(c pakset.Change) {
	e := c.Latest()
	d := difference{Name: e.Dep().Name, ID: e.Dep().ID, Type: e.Type()}
	if c.New.Pak() == nil {
		_, d.OldBytes = c.Old.Sizes()
		r.Removed = append(r.Removed, d)
		return
	}
	if _, d.Bytes = c.New.Sizes(); c.Old.Pak() == nil {
		r.Added = append(r.Added, d)
		return
	}
	_, d.OldBytes = c.Old.Sizes()
	gained, lost := c.Deps()
	d.What, d.Parts, d.Gained, d.Lost = c.Aspects(), c.Parts(), namesOf(gained), namesOf(lost)
	if old := c.Old.Dep().Name; old != d.Name {
		d.OldName = old
		r.Renamed = append(r.Renamed, d)
	} else {
		r.Changed = append(r.Changed, d)
	}
}

func (r diffResult) write(w io.Writer) {
	var totals []string
	for _, group := range [...]struct {
		verb string
		list []difference
	}{{"added", r.Added}, {"removed", r.Removed}, {"changed", r.Changed}, {"renamed", r.Renamed}} {
		totals = append(totals, fmt.Sprintf("%d %s", len(group.list), group.verb))
		for _, d := range group.list {
			fmt.Fprintf(w, "%-8s %-15s %v\n", group.verb, names.Printable(d.Type), d)
		}
	}
	fmt.Fprintln(w, strings.Join(totals, ", "))
}

func (d difference) String() string {
	line, what := names.Printable(d.Name), []string{}
	if d.OldName != "" {
		line = names.Printable(d.OldName) + " -> " + line
	}
	for _, aspect := range d.What {
		switch {
		case aspect == "parts":
			aspect = fmt.Sprintf("%s (%s -> %s)", count(len(d.Parts), "part"), size(d.OldBytes), size(d.Bytes))
		case aspect == "dependencies" && len(d.Gained)+len(d.Lost) > 0:
			aspect += " (" + strings.TrimSpace(signed("+", d.Gained)+signed("-", d.Lost)) + ")"
		}
		what = append(what, aspect)
	}
	if len(what) > 0 {
		line += ": " + strings.Join(what, ", ")
	}
	return line
}

// signed lists the first few names, each after a space and a sign.
func signed(sign string, list []string) (text string) {
	const most = 3
	for _, name := range list[:min(len(list), most)] {
		text += " " + sign + names.Printable(name)
	}
	if len(list) > most {
		text += fmt.Sprintf(" %s%d more", sign, len(list)-most)
	}
	return text
}

// removals says what a patch takes away, after the count of its assets.
func removals(n int) string {
	if n == 0 {
		return ""
	}
	return " and " + count(n, "removal")
}
