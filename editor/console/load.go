package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/jobs"
)

// loadCommands change what is in memory.
func (c *Console) loadCommands() []Command {
	return []Command{
		{"load", "ASSET...", "Load assets and what they need, wait for that, and hold them.", c.forEach(c.load), c.assetNames},
		{"spawn", "SCENE...", "Put an instance of each scene in the graph.", c.forEach(c.spawn), c.assetNames},
		{"unload", "ASSET...", "Undo load and spawn, and evict the assets unless something else holds them.", c.forEach(c.unload), c.assetNames},
		{"preload", "[ASSET|FOLDER...]", "Fill the cache in the background, with these or with everything.", c.preload, c.assetNames},
		{"wait", "", "Wait until nothing is loading, and report what preload could not load.", c.wait, nil},
		{"reload", "all|ASSET...", "Load assets again. With all, first reopen the paks and scan the sources.", c.reload, c.reloadWords},
		{"gc", "", "Evict every asset that nothing holds.", c.collect, nil},
	}
}

// forEach makes a command of what to do with one asset. A failure does not stop the rest.
func (c *Console) forEach(do func(context.Context, io.Writer, handle.Handle) error) func(context.Context, io.Writer, []string) error {
	return func(ctx context.Context, w io.Writer, args []string) error {
		var failures []error
		for _, name := range args {
			h, err := c.find(name)
			if err == nil {
				err = do(ctx, w, h)
			}
			failures = append(failures, err)
		}
		return errors.Join(failures...)
	}
}

func (c *Console) load(ctx context.Context, w io.Writer, h handle.Handle) error {
	start, before := time.Now(), c.d.Metrics().BytesRead
	if _, err := c.d.Load(ctx, c.d.Identify(h).ID.String()); err != nil {
		return err
	}
	if c.loaded[h] {
		c.d.Release(h)
	}
	c.loaded[h] = true
	fmt.Fprintf(w, "loaded %s: read %s in %v\n", c.nameOf(h), size(c.d.Metrics().BytesRead-before), time.Since(start).Round(time.Microsecond))
	return nil
}

func (c *Console) spawn(_ context.Context, w io.Writer, h handle.Handle) error {
	g := c.d.Scene()
	if a, _ := c.d.Info(h); a.Type != asset.SceneType.Name() {
		return fmt.Errorf("%s is not a scene or a model", c.nameOf(h))
	}
	before := g.Len()
	root, err := g.Spawn(g.Root(), h)
	if err != nil {
		return err
	}
	c.spawned[h] = append(c.spawned[h], root)
	fmt.Fprintf(w, "spawned %s: %s\n", c.nameOf(h), count(g.Len()-before, "node"))
	return nil
}

// letGo ends all that the console has of an asset, and reports whether it had anything.
func (c *Console) letGo(h handle.Handle) (had bool) {
	had = c.loaded[h] || c.spawned[h] != nil
	if c.loaded[h] {
		c.d.Release(h)
	}
	for _, root := range c.spawned[h] {
		_ = c.d.Scene().Destroy(root) // the game may have done so already
	}
	delete(c.loaded, h)
	delete(c.spawned, h)
	return had
}

func (c *Console) unload(_ context.Context, w io.Writer, h handle.Handle) error {
	had := c.letGo(h)
	switch inUse := c.d.Unload(h) != nil; {
	case inUse && had:
		fmt.Fprintf(w, "let go of %s, which something else still holds\n", c.nameOf(h))
	case inUse:
		return fmt.Errorf("%s is in use: the command why shows what holds it", c.nameOf(h))
	case had || c.d.State(h) == db.Ready:
		fmt.Fprintf(w, "unloaded %s\n", c.nameOf(h))
	default:
		fmt.Fprintf(w, "%s is not loaded\n", c.nameOf(h))
	}
	return nil
}

func (c *Console) preload(_ context.Context, w io.Writer, args []string) error {
	if len(args) == 0 {
		args = []string{""}
	}
	var ids []string
	var failures []error
	for _, name := range args {
		found := c.d.List(name, "")
		if len(found) == 0 && name != "" {
			h, err := c.find(name)
			a, _ := c.d.Info(h)
			if found = []db.Info{a}; err != nil {
				return err
			}
		}
		for _, a := range found {
			if _, err := c.d.FindID(a.ID); err != nil {
				failures = append(failures, err)
			} else {
				ids = append(ids, a.ID.String())
			}
		}
	}
	r, err := c.d.Request(context.Background(), jobs.Low, ids...) // which outlasts the command
	if err != nil {
		return err
	}
	c.preloads = append(c.preloads, r)
	r.OnDone(func(err error) {
		if err == nil { // or else wait is to report it
			c.preloads = slices.DeleteFunc(c.preloads, func(other *db.Request) bool { return other == r })
		}
		r.Release()
	})
	fmt.Fprintf(w, "preloading %s, %s\n", count(r.Progress().TotalAssets, "asset"), size(r.Progress().TotalBytes))
	return errors.Join(failures...)
}

func (c *Console) wait(ctx context.Context, w io.Writer, _ []string) error {
	var failures []error
	for _, r := range slices.Clone(c.preloads) {
		if failures = append(failures, r.Wait(ctx)); ctx.Err() != nil {
			return ctx.Err()
		}
		r.Release()
	}
	c.preloads = nil
	c.d.Settle()
	m := c.d.Metrics()
	fmt.Fprintf(w, "%d ready, %d failed\n", m.States[db.Ready], m.States[db.Failed])
	return errors.Join(failures...)
}

func (c *Console) reloadWords(args []string) []string { return append(c.assetNames(args), "all") }

func (c *Console) reload(ctx context.Context, w io.Writer, args []string) error {
	if e := c.options.Editor; e != nil {
		e.Scan()
	}
	if len(args) > 1 || !strings.EqualFold(args[0], "all") {
		return c.forEach(c.reloadOne)(ctx, w, args)
	}
	if err := c.d.ReloadAll(); err != nil {
		return err
	}
	inUse, _ := c.total(func(a db.Info) bool { return a.Refs > 0 })
	fmt.Fprintf(w, "reloading %s\n", count(inUse, "asset"))
	return nil
}

func (c *Console) reloadOne(_ context.Context, w io.Writer, h handle.Handle) error {
	if a, _ := c.d.Info(h); a.Refs == 0 {
		return fmt.Errorf("nothing holds %s, so there is nothing to reload: load it", c.nameOf(h))
	}
	c.d.Reload(h)
	fmt.Fprintf(w, "reloading %s\n", c.nameOf(h))
	return nil
}

func (c *Console) collect(_ context.Context, w io.Writer, _ []string) error {
	cached, bytes := c.total(func(a db.Info) bool { return hasState(a, "cached") })
	c.d.Collect()
	fmt.Fprintf(w, "evicting %s, %s\n", count(cached, "asset"), size(bytes))
	return nil
}

// total counts some assets, and their bytes in memory.
func (c *Console) total(counts func(db.Info) bool) (assets int, bytes int64) {
	for _, a := range c.d.Survey() {
		if counts(a) {
			assets, bytes = assets+1, bytes+a.CPUShare
		}
	}
	return assets, bytes
}
