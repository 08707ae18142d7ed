package console

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/quarry/quarry/editor"
)

// editCommands need a source folder.
func (c *Console) editCommands() []Command {
	return []Command{
		{"scan", "", "Look for changed source files now, and cook them.", c.withEditor(scan), nil},
		{"hotreload", "[on|off]", "Show or set whether source files are reloaded as they are saved.", c.withEditor(hotReload), oneOf("on", "off")},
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
	fmt.Fprintln(w, "scanned")
	return nil
}

func hotReload(e *editor.Editor, w io.Writer, args []string) error {
	return toggle(w, "hot reload", args, e.HotReload, e.SetHotReload)
}
