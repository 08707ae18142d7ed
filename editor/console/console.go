// Package console is a set of text commands that examine and steer a database, for an
// engine's own console. It reads no input and keeps no history: the engine hands it lines.
// docs/console.md lists the commands.
package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor"
	"github.com/quarry/quarry/editor/internal/printable"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
)

// Options configure a console. The zero value is ready for use.
type Options struct {
	// Editor is the database's source folder, which the commands that scan and edit need.
	Editor *editor.Editor
	// Commands are the engine's own. One with the name of a built-in command replaces it.
	Commands []Command
	// MaxRows is the most assets that list prints. The default is all.
	MaxRows int
}

// A Command is what the first word of a line stands for.
type Command struct {
	Name string // in lower case
	// Usage is the arguments, as in "ASSET [SIZE]". It also says how many there may be:
	// a word in brackets is optional, and one with "..." may be repeated.
	Usage string
	Help  string // one sentence
	// Run is called on the owner's goroutine, with a number of arguments that fits Usage.
	Run func(ctx context.Context, w io.Writer, args []string) error
	// Complete, if not nil, returns what may stand in place of the last argument, which
	// has been typed only in part. The console picks those that begin with that.
	Complete func(args []string) []string
}

// A Console runs commands on a database, whose owner alone may call its methods. No command
// calls the database's Update, so what one evicts or reloads takes effect at the engine's next.
type Console struct {
	d        *db.DB
	options  Options
	commands []Command

	loaded   map[handle.Handle]bool            // the assets to which it has a reference
	spawned  map[handle.Handle][]handle.Handle // the roots of instances, by scene
	preloads []*db.Request
}

// New returns a console for d. Close it before d.
func New(d *db.DB, o Options) *Console {
	c := &Console{d: d, options: o, loaded: map[handle.Handle]bool{}, spawned: map[handle.Handle][]handle.Handle{}}
	c.commands = slices.Concat(c.lookCommands(), c.loadCommands(), c.tuneCommands(), c.editCommands())
	c.commands = append(c.commands, Command{"help", "[COMMAND]", "List the commands, or describe one.", c.help, func([]string) []string { return c.names() }})
	for _, command := range o.Commands {
		c.commands = append(slices.DeleteFunc(c.commands, func(old Command) bool { return old.Name == command.Name }), command)
	}
	return c
}

// Commands returns all the commands, for an engine that registers each with its own console.
// Have that call [Console.Run], which checks the number of arguments.
func (c *Console) Commands() []Command { return slices.Clone(c.commands) }

// Close lets go of all that the console has loaded and spawned.
func (c *Console) Close() {
	for _, r := range c.preloads {
		r.Release()
	}
	c.preloads = nil
	for _, h := range slices.Concat(slices.Collect(maps.Keys(c.spawned)), slices.Collect(maps.Keys(c.loaded))) {
		c.letGo(h)
	}
}

// Exec carries out one line, and writes its result to w. A blank line, or one that starts
// with #, does nothing. The context ends a command that waits. Neither what a built-in
// command writes nor any error holds a control code but line ends, whatever assets are called.
func (c *Console) Exec(ctx context.Context, w io.Writer, line string) error {
	if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
		return nil
	}
	words, last := split(line)
	if last.open {
		return errors.New("a quote is not closed")
	}
	return c.Run(ctx, w, words...)
}

// Run is Exec for a line that has been split into words.
func (c *Console) Run(ctx context.Context, w io.Writer, words ...string) error {
	if len(words) == 0 {
		return nil
	}
	command, args, err := c.lookup(words)
	if err != nil {
		return err
	}
	return printable.Error(command.call(ctx, w, args))
}

// aliases are other spellings of commands.
var aliases = map[string]string{"cache size": "cache", "thread count": "threads", "hot reload": "hotreload", "ls": "list", "?": "help"}

// lookup returns the command that some words begin with, and the rest of them.
func (c *Console) lookup(words []string) (Command, []string, error) {
	for n := min(len(words), 2); n > 0; n-- {
		name := strings.ToLower(strings.Join(words[:n], " "))
		for _, name := range []string{name, cmp.Or(aliases[name], name)} {
			if i := slices.Index(c.names(), name); i >= 0 {
				return c.commands[i], words[n:], nil
			}
		}
	}
	return Command{}, nil, fmt.Errorf("there is no command %q: %s", words[0], names.Suggest(words[0], c.names()))
}

func (c *Console) names() (names []string) {
	for _, command := range c.commands {
		names = append(names, command.Name)
	}
	return names
}

// call is Run, if the number of arguments fits the usage.
func (command Command) call(ctx context.Context, w io.Writer, args []string) error {
	words := strings.Fields(command.Usage)
	least := len(words) - strings.Count(command.Usage, "[")
	switch {
	case len(args) < least:
		return fmt.Errorf("usage: %s", command.synopsis())
	case len(args) > len(words) && !strings.Contains(command.Usage, "..."):
		return fmt.Errorf("usage: %s (put quotes around a name that has spaces)", command.synopsis())
	}
	return command.Run(ctx, w, args)
}

func (command Command) synopsis() string {
	return strings.TrimSpace(command.Name + " " + command.Usage)
}

func (c *Console) help(_ context.Context, w io.Writer, args []string) error {
	commands := c.commands
	if len(args) > 0 {
		command, _, err := c.lookup(args)
		if err != nil {
			return err
		}
		commands = []Command{command}
	}
	width := 0
	for _, command := range commands {
		width = max(width, len(command.synopsis()))
	}
	for _, command := range commands {
		fmt.Fprintf(w, "%-*s  %s\n", width, command.synopsis(), command.Help)
	}
	return nil
}
