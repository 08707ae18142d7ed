package console

import (
	"fmt"
	"io"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/facts"
	"github.com/quarry/quarry/internal/names"
)

// factors are what set can set. A base colour's alpha may be left out.
func factors(m *asset.Material) map[string][]*float32 {
	return map[string][]*float32{
		"base-color": {&m.BaseColor[0], &m.BaseColor[1], &m.BaseColor[2], &m.BaseColor[3]},
		"emissive":   {&m.Emissive[0], &m.Emissive[1], &m.Emissive[2]},
		"metallic":   {&m.Metallic},
		"roughness":  {&m.Roughness},
	}
}

func factorNames() []string { return slices.Sorted(maps.Keys(factors(new(asset.Material)))) }

func setFactor(e *editor.Editor, w io.Writer, args []string) error {
	name, factor, numbers := args[0], strings.ToLower(args[1]), args[2:]
	switch most := len(factors(new(asset.Material))[factor]); {
	case !strings.EqualFold(path.Ext(name), ".material"):
		return fmt.Errorf("%s is not a .material file", names.Printable(name))
	case most == 0:
		return fmt.Errorf("there is no factor %q: %s", factor, names.Suggest(factor, factorNames()))
	case len(numbers) > most || len(numbers) < min(most, 3):
		return fmt.Errorf("%s takes %s", factor, count(min(most, 3), "number"))
	}
	file, err := e.EditFile(name)
	if err != nil {
		return err
	}
	return transact(e, w, "set", args, func(tx *editor.Tx) (err error) {
		tx.Change(file, func(d *asset.Draft) { err = parseFloats(numbers, factors(asset.MaterialType.Record(d))[factor]...) })
		return err
	})
}

func moveNode(e *editor.Editor, w io.Writer, args []string) error {
	scene, key, err := findNode(e, args[0], args[1])
	if err != nil {
		return err
	}
	return transact(e, w, "move", args, func(tx *editor.Tx) (err error) {
		tx.Update(scene, key, func(n *editor.Node) {
			p := &n.Local.Position
			if err = parseFloats(args[2:], &p.X, &p.Y, &p.Z); n.Kind == asset.OverrideNode {
				n.Flags |= asset.SetsPosition // and the target keeps its rotation and its scale
			}
		})
		return err
	})
}

func deleteNode(e *editor.Editor, w io.Writer, args []string) error {
	scene, key, err := findNode(e, args[0], args[1])
	if err != nil {
		return err
	}
	return transact(e, w, "delete", args, func(tx *editor.Tx) error {
		tx.Delete(scene, key)
		return nil
	})
}

// transact runs a command as a transaction, whose label is that command.
func transact(e *editor.Editor, w io.Writer, command string, args []string, edit func(*editor.Tx) error) error {
	for _, arg := range args {
		command += " " + spell(arg, true)
	}
	if err := e.Do(command, edit); err != nil {
		return err
	}
	fmt.Fprintln(w, count(len(e.Divergent()), "unsaved file"))
	return nil
}

func parseFloats(words []string, into ...*float32) error {
	for i, word := range words {
		x, err := strconv.ParseFloat(word, 32)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("%q is not a finite number", word)
		}
		*into[i] = float32(x)
	}
	return nil
}

// findNode returns the one row of a scene that has a path.
func findNode(e *editor.Editor, file, nodePath string) (editor.Scene, asset.Key, error) {
	scene, err := e.EditScene(file)
	if err != nil {
		return scene, 0, err
	}
	var key asset.Key
	for step := range strings.SplitSeq(names.NFC(nodePath), "/") {
		var siblings []string
		parent, matches := key, 0
		for child, name := range scene.Children(parent) {
			if siblings = append(siblings, name); name == step {
				key, matches = child, matches+1
			}
		}
		if matches == 0 {
			return scene, 0, fmt.Errorf("%s has no node %q: for %q, %s", names.Printable(scene.Name()), nodePath, step, facts.Advice(step, siblings))
		} else if matches > 1 {
			return scene, 0, fmt.Errorf("%s has %d nodes called %q side by side: rename one in the file", names.Printable(scene.Name()), matches, step)
		}
	}
	return scene, key, nil
}

func (c *Console) factorWords(args []string) []string {
	if len(args) == 1 {
		return c.assetNames(args)
	}
	return oneOf(factorNames()...)(args[1:])
}

func (c *Console) nodeWords(args []string) (paths []string) {
	if len(args) == 1 {
		return c.assetNames(args)
	}
	if len(args) > 2 || c.options.Editor == nil {
		return nil
	}
	scene, err := c.options.Editor.EditScene(args[0])
	if err != nil {
		return nil
	}
	parent, _ := path.Split(args[1])
	key, found := asset.Key(0), true
	if parent != "" {
		key, found = scene.Find(strings.TrimSuffix(parent, "/"))
	}
	if found {
		for child, name := range scene.Children(key) {
			paths = append(paths, parent+name)
			for range scene.Children(child) {
				paths = append(paths, parent+name+"/")
				break
			}
		}
	}
	return paths
}
