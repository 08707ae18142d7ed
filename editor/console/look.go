package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/facts"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

// lookCommands change nothing.
func (c *Console) lookCommands() []Command {
	return []Command{
		{"list", "[WORD...]", "List the assets that fit every word: some of the name, FOLDER/, type:TYPE or state:STATE.", c.list, c.listWords},
		{"info", "[ASSET]", "Describe an asset, or the database.", c.info, c.assetNames},
		{"why", "ASSET", "Show what keeps an asset loaded.", c.why, c.assetNames},
	}
}

// find is Find, with advice if there is no such asset.
func (c *Console) find(name string) (handle.Handle, error) {
	h, err := c.d.Find(name)
	if chain, ok := errors.AsType[*db.ChainError](err); !ok || len(chain.Chain) > 1 || !errors.Is(err, db.ErrNotFound) && !errors.Is(err, fs.ErrNotExist) {
		return h, err
	}
	known := slices.Sorted(slices.Values(c.assetNames([]string{name})))
	if slices.Contains(known, name) {
		return 0, fmt.Errorf("there is no asset %q: its file is gone, or is behind a link that leaves the project", name)
	}
	return 0, fmt.Errorf("there is no asset %q: %s", name, facts.Advice(name, known))
}

func (c *Console) nameOf(h handle.Handle) string {
	return nameOf(c.d.Identify(h).Name, c.d.Identify(h).ID)
}

func nameOf(name string, id handle.ID) string { return names.Printable(cmp.Or(name, id.String())) }

func size(bytes int64) string { return profile.Bytes(bytes).String() }

// count returns a number with its noun, which must have a regular plural.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// states are what "state:" takes.
var states = []string{"ready", "used", "cached", "loading", "failed", "evicted", "unloaded"}

func hasState(a db.Info, state string) bool {
	switch state {
	case "used":
		return a.Refs > 0
	case "cached":
		return a.State == db.Ready && a.Refs == 0
	case "failed":
		return a.Err != nil
	case "unloaded":
		return a.State == db.NotLoaded || a.State == db.Evicted
	}
	return a.State.String() == state
}

func (c *Console) typeNames() (found []string) {
	for _, t := range c.d.Registry().Types() {
		found = append(found, strings.ToLower(t.Name))
	}
	return found
}

func (c *Console) listWords(args []string) []string {
	words := c.assetNames(args)
	if args[len(args)-1] != "" {
		for _, name := range c.typeNames() {
			words = append(words, "type:"+name)
		}
		for _, state := range states {
			words = append(words, "state:"+state)
		}
	}
	return words
}

// filterOf returns the folder that list's words confine it to, and a test for the rest of them.
func (c *Console) filterOf(words []string) (folder string, fits func(db.Info) bool, err error) {
	var tests []func(db.Info) bool
	for _, word := range words {
		lower := strings.ToLower(names.NFC(slashed(word)))
		switch key, value, keyed := strings.Cut(lower, ":"); {
		case keyed && key == "type":
			if !slices.Contains(c.typeNames(), value) {
				return "", nil, fmt.Errorf("there is no type %q: %s", value, names.Suggest(value, c.typeNames()))
			}
			tests = append(tests, func(a db.Info) bool { return strings.EqualFold(a.Type, value) })
		case keyed && key == "state":
			if !slices.Contains(states, value) {
				return "", nil, fmt.Errorf("there is no state %q: %s", value, names.Suggest(value, states))
			}
			tests = append(tests, func(a db.Info) bool { return hasState(a, value) })
		case strings.HasSuffix(lower, "/") && folder == "":
			folder = word
		default:
			tests = append(tests, func(a db.Info) bool { return matches(strings.ToLower(a.Name), lower) })
		}
	}
	return folder, func(a db.Info) bool {
		return !slices.ContainsFunc(tests, func(test func(db.Info) bool) bool { return !test(a) })
	}, nil
}

// matches reports whether a name holds a pattern, in which * stands for any text.
func matches(name, pattern string) bool {
	for piece := range strings.SplitSeq(pattern, "*") {
		var found bool
		if _, name, found = strings.Cut(name, piece); !found {
			return false
		}
	}
	return true
}

func (c *Console) list(_ context.Context, w io.Writer, args []string) error {
	folder, fits, err := c.filterOf(args)
	if err != nil {
		return err
	}
	found, bytes, inMemory := 0, int64(0), int64(0)
	for _, a := range c.d.List(folder, "") {
		if !fits(a) {
			continue
		}
		if found, bytes, inMemory = found+1, bytes+a.Bytes, inMemory+a.CPUShare; found <= cmp.Or(c.options.MaxRows, found) {
			fmt.Fprintf(w, "%-15s %-10v %4d %10s  %s\n", names.Printable(a.Type), a.State, a.Refs, size(a.Bytes), nameOf(a.Name, a.ID))
		}
	}
	if left := found - cmp.Or(c.options.MaxRows, found); left > 0 {
		fmt.Fprintf(w, "and %d more: add a word to see fewer\n", left)
	}
	fmt.Fprintf(w, "%s, %s; %s in memory\n", count(found, "asset"), size(bytes), size(inMemory))
	return nil
}

func (c *Console) info(_ context.Context, w io.Writer, args []string) error {
	if len(args) == 0 {
		c.summary().Write(w)
		return nil
	}
	h, err := c.find(args[0])
	if err != nil {
		return err
	}
	a, _ := c.d.Info(h)
	props, err := c.d.Props(h)
	var needs []string
	for dep := range c.d.Scene().Children(h) {
		needs = append(needs, c.nameOf(dep))
	}
	slices.Sort(needs)
	head := facts.List{}.With("name", a.Name).With("id", a.ID).With("type", a.Type).With("from", cmp.Or(a.Pak, "made at run time")).
		With("state", fmt.Sprintf("%v, with %s", a.State, count(a.Refs, "reference"))).With("error", linesOf(a.Err)).
		With("data", fmt.Sprintf("%s, stored in %s; %s in memory", size(a.Bytes), size(a.DownloadBytes), size(a.CPUBytes)))
	slices.Concat(head, facts.Of(c.d, h)).With("props", facts.Props(props)).With("needs", slices.Compact(needs)).Write(w)
	return err
}

func linesOf(errs ...error) []string {
	if err := errors.Join(errs...); err != nil {
		return strings.Split(err.Error(), "\n")
	}
	return nil
}

func (c *Console) summary() facts.List {
	m := c.d.Metrics()
	list := facts.List{}.With("paks", c.d.Mounts()).
		With("assets", fmt.Sprintf("%d ready, %d loading, %d failed", m.States[db.Ready], m.States[db.Loading], m.States[db.Failed])).
		With("nodes", c.d.Scene().Len()).
		With("memory", fmt.Sprintf("%s of %s; %s at the peak", size(m.Bytes), size(m.Budget), size(m.PeakBytes))).
		With("cache", fmt.Sprintf("%d hit, %d missed, %d evicted", m.Hits, m.Misses, m.Evictions)).
		With("loads", fmt.Sprintf("%d, reading %s; the slowest took %v", m.Loads, size(m.BytesRead), m.SlowestLoad.Round(time.Microsecond))).
		With("streaming", onOff(c.d.Streaming())).With("threads", c.threadCount())
	if e := c.options.Editor; e != nil {
		list = list.With("sources", e.Root()).With("hot reload", onOff(e.HotReload())).With("problems", linesOf(e.Problems()...))
	}
	return list
}

func (c *Console) why(_ context.Context, w io.Writer, args []string) error {
	h, err := c.find(args[0])
	if err != nil {
		return err
	}
	if a, _ := c.d.Info(h); a.Refs == 0 {
		fmt.Fprintf(w, "nothing holds %s, which is %s\n", c.nameOf(h), strings.Replace(a.State.String(), "ready", "only cached", 1))
		return nil
	}
	fmt.Fprintf(w, "%s is held by\n", c.nameOf(h))
	c.writeHolders(w, h, "  ", map[handle.Handle]bool{})
	return nil
}

// writeHolders writes what holds an asset, and what holds those in turn. Each asset that it
// explains costs a look at every node, so it stops at a few.
func (c *Console) writeHolders(w io.Writer, h handle.Handle, indent string, explained map[handle.Handle]bool) {
	const mostListed, mostExplained = 5, 24
	explained[h] = true
	by := c.d.Referrers(h)
	if c.loaded[h] {
		fmt.Fprintf(w, "%sthis console\n", indent)
		by.Acquired--
	}
	if by.Acquired > 0 {
		fmt.Fprintf(w, "%sthe game's code, with %s\n", indent, count(by.Acquired, "reference"))
	}
	if by.Requests > 0 {
		fmt.Fprintf(w, "%s%s\n", indent, count(by.Requests, "request"))
	}
	for _, node := range by.Nodes[:min(len(by.Nodes), mostListed)] {
		fmt.Fprintf(w, "%snode %s\n", indent, names.Printable(facts.Place(c.d, node)))
	}
	if more := len(by.Nodes) - mostListed; more > 0 {
		fmt.Fprintf(w, "%sand %s\n", indent, count(more, "more node"))
	}
	for _, holder := range by.Assets[:min(len(by.Assets), mostListed)] {
		if fmt.Fprintf(w, "%s%s\n", indent, c.nameOf(holder)); !explained[holder] && len(explained) < mostExplained {
			c.writeHolders(w, holder, indent+"  ", explained)
		}
	}
	if more := len(by.Assets) - mostListed; more > 0 {
		fmt.Fprintf(w, "%sand %s\n", indent, count(more, "more asset"))
	}
}
