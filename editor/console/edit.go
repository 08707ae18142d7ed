package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/internal/names"
)

// editCommands need a source folder.
func (c *Console) editCommands() []Command {
	return []Command{
		{"scan", "", "Look for changed source files now, and cook them.", c.withEditor(scan), nil},
		{"hotreload", "[on|off]", "Show or set whether source files are reloaded as they are saved.", c.withEditor(hotReload), oneOf("on", "off")},
		{"set", "MATERIAL FACTOR NUMBER...", "Set a material's base-color, emissive, metallic or roughness.", c.withEditor(setFactor), c.factorWords},
		{"move", "SCENE NODE X Y Z", "Set the position of a node in a scene file.", c.withEditor(moveNode), c.nodeWords},
		{"delete", "SCENE NODE", "Delete a node from a scene file, with all below it.", c.withEditor(deleteNode), c.nodeWords},
		{"undo", "", "Take back the last edit.", c.withEditor(undo), nil},
		{"redo", "", "Make it again.", c.withEditor(redo), nil},
		{"edits", "", "List the files that have unsaved edits, and those edits.", c.withEditor(listEdits), nil},
		{"save", "[--force] [FILE...]", "Save these files, or all. To write over a change on the disk, force it.", c.withEditor(save), c.unsavedNames},
		{"revert", "[FILE...]", "Drop the unsaved edits of these files, or of all.", c.withEditor(revert), c.unsavedNames},
		{"recover", "", "Bring back the edits that an earlier run left unsaved.", c.withEditor(recoverEdits), nil},
	}
}

var errNoEditor = errors.New("that needs a source folder, and only paks are mounted")

func (c *Console) withEditor(run func(*editor.Editor, io.Writer, []string) error) func(context.Context, io.Writer, []string) error {
	return func(_ context.Context, w io.Writer, args []string) error {
		if c.options.Editor == nil {
			return errNoEditor
		}
		return run(c.options.Editor, w, args)
	}
}

func scan(e *editor.Editor, w io.Writer, _ []string) error {
	e.Scan()
	fmt.Fprintln(w, "scanned", names.Printable(e.Root()))
	return nil
}

func hotReload(e *editor.Editor, w io.Writer, args []string) error {
	return toggle(w, "hot reload", args, e.HotReload, e.SetHotReload)
}

func undo(e *editor.Editor, w io.Writer, _ []string) error { return step(w, "undid", e.Undo) }

func redo(e *editor.Editor, w io.Writer, _ []string) error { return step(w, "redid", e.Redo) }

func step(w io.Writer, verb string, take func() (label string, err error)) error {
	label, err := take()
	if err == nil {
		fmt.Fprintln(w, verb, names.Printable(label))
	}
	return err
}

func listEdits(e *editor.Editor, w io.Writer, _ []string) error {
	divergent := e.Divergent()
	for _, file := range divergent {
		if fmt.Fprint(w, names.Printable(file.Name)); file.Conflict {
			fmt.Fprint(w, ", which has changed on the disk")
		}
		fmt.Fprintln(w)
		for _, label := range file.Transactions {
			fmt.Fprintln(w, " ", names.Printable(label))
		}
	}
	history := e.History()
	fmt.Fprintf(w, "%s; %s to undo and %d to redo\n", count(len(divergent), "unsaved file"), count(len(history.Undo), "step"), len(history.Redo))
	return nil
}

func unsaved(e *editor.Editor) (files []string) {
	for _, file := range e.Divergent() {
		files = append(files, file.Name)
	}
	return files
}

func (c *Console) unsavedNames([]string) []string {
	if c.options.Editor == nil {
		return nil
	}
	return unsaved(c.options.Editor)
}

func save(e *editor.Editor, w io.Writer, args []string) error {
	files := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.EqualFold(arg, "--force") })
	write := e.Save
	if len(files) < len(args) {
		write = e.ForceSave
	}
	saved, err := write(files...)
	if errors.Is(err, editor.ErrConflict) {
		err = errors.Join(err, errors.New("save --force writes over what is on the disk"))
	}
	return report(w, "save", "saved", saved, err)
}

func revert(e *editor.Editor, w io.Writer, files []string) error {
	before := unsaved(e)
	err := e.Revert(files...)
	after := unsaved(e)
	return report(w, "revert", "reverted", slices.DeleteFunc(before, func(file string) bool { return slices.Contains(after, file) }), err)
}

func recoverEdits(e *editor.Editor, w io.Writer, _ []string) error {
	recovered, err := e.Recover()
	return report(w, "recover", "recovered", recovered, err)
}

// report says what has been done to which files, and passes on the error.
func report(w io.Writer, do, done string, files []string, err error) error {
	for _, file := range files {
		fmt.Fprintln(w, done, names.Printable(file))
	}
	if len(files) == 0 && err == nil {
		fmt.Fprintln(w, "there is nothing to", do)
	}
	return err
}
