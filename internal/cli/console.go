package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/quarry/quarry/editor/console"
	"github.com/quarry/quarry/internal/names"
)

type consoleCommand struct {
	liveDBFlags
}

func (*consoleCommand) Help() string {
	return `In a terminal it prompts, with history and completion, and "help" lists the commands. Otherwise it runs the lines of its input. Examples:

	quarry console assets --scene levels/hall.scene
	echo "load textures/oak.png" | quarry console game.pak`
}

// A shell is a console with a database of its own.
type shell struct {
	*liveDB
	console *console.Console
	quitted bool
}

func (c *consoleCommand) Run(in *invocation) error {
	l, err := c.open(in)
	if err != nil {
		return err
	}
	s := &shell{liveDB: l}
	quit := func(context.Context, io.Writer, []string) error { s.quitted = true; return nil }
	options := console.Options{Editor: l.editor, Commands: []console.Command{
		{Name: "quit", Help: "Leave the console.", Run: quit}, {Name: "exit", Help: "The same.", Run: quit},
	}}
	keyboard, interactive := terminalOf(in.Stdin)
	screen, visible := terminalOf(in.Stdout)
	if interactive = interactive && visible && !in.json; interactive {
		options.MaxRows = 200
	}
	s.console = console.New(l.DB, options)
	err = c.spawnChosen(in, s.console)
	if in.progress.stop(); l.editor != nil && l.editor.Recoverable() {
		in.say("warning: ", errors.New(`an earlier run left unsaved edits: "recover" brings them back, and "revert" then drops them`))
	}
	if err == nil && interactive {
		err = s.converse(in, keyboard, screen)
	} else if err == nil {
		err = s.runScript(in)
	}
	if l.editor != nil {
		for _, file := range l.editor.Divergent() {
			in.say("warning: ", fmt.Errorf(`%s is not saved: in the next console, "recover" brings back its edits`, names.Printable(file.Name)))
		}
	}
	return errors.Join(err, l.Close())
}

func terminalOf(stream any) (*os.File, bool) {
	file, ok := stream.(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd()))
}

// await runs frames until a line comes. At the end of the lines or the context there is none.
// Meanwhile it also does the chores, which are for the database's owner.
func (s *shell) await(ctx context.Context, lines <-chan string, chores <-chan func(), news io.Writer) (line string, ok bool) {
	for ctx.Err() == nil {
		select {
		case line, ok = <-lines:
			return line, ok
		case chore := <-chores:
			chore()
		case <-s.ticks:
			s.frame(news)
		}
	}
	return "", false
}

// An exchange is the JSON of one line.
type exchange struct {
	Command string   `json:"command"`
	Output  string   `json:"output"`
	Errors  []string `json:"errors"`
}

// runScript runs every line of stdin, with a frame after each, even after one has failed.
func (s *shell) runScript(in *invocation) error {
	ctx, stop := context.WithCancel(in.ctx)
	defer stop()
	lines, scanner := make(chan string), bufio.NewScanner(transform.NewReader(in.Stdin, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, 16<<20)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	exchanges, failures := []exchange{}, 0
	var end error
	for number := 1; !s.quitted && end == nil; number++ {
		line, ok := s.await(ctx, lines, nil, in.Stderr)
		if !ok {
			if end = ctx.Err(); end == nil && scanner.Err() != nil {
				end = fmt.Errorf("stdin:%d: %w", number, scanner.Err())
			}
			break
		}
		var output strings.Builder
		err := s.console.Exec(ctx, &output, line)
		if in.json {
			exchanges = append(exchanges, exchange{line, output.String(), messages(err)})
		} else {
			_, end = io.WriteString(in.Stdout, names.Screen(output.String()))
		}
		if err != nil {
			failures++
			writeErrors(in.Stderr, fmt.Sprintf("stdin:%d: ", number), err)
		}
		s.frame(in.Stderr)
	}
	if failures > 0 {
		end = errors.Join(end, fmt.Errorf("%s failed", count(failures, "command")))
	}
	return errors.Join(end, in.print(exchanges, func(io.Writer) {}))
}
