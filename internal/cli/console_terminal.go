package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/quarry/quarry/internal/names"
)

// converse prompts for lines until the user leaves. The line editor has a goroutine of
// its own, so that the database goes on running and its news appears above the prompt.
func (s *shell) converse(in *invocation, input, screen *os.File) error {
	fd := int(input.Fd())
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		return err
	}
	restore := func() { _ = term.Restore(fd, cooked) } // a terminal that has gone needs nothing
	defer restore()
	ctx, stop := context.WithCancel(in.ctx)
	defer stop()

	keys := listenTo(input, restore)
	t := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys, screen}, "quarry> ")
	history := openHistory()
	t.History = history
	chores := make(chan func())
	t.AutoCompleteCallback = func(line string, cursor int, key rune) (_ string, _ int, ok bool) {
		width := fit(t, screen)
		if key != '\t' {
			return "", 0, false
		}
		completed := make(chan string, 1)
		select {
		case chores <- func() { completed <- s.complete(t, line[:cursor], width) }:
			start := <-completed
			return start + line[cursor:], len(start), true
		case <-ctx.Done():
			return "", 0, false
		}
	}

	fmt.Fprintln(t, `Type "help" for the commands. Tab completes, and Ctrl-D leaves.`)
	for !s.quitted {
		fit(t, screen)
		line, ok := s.await(ctx, readLine(t), chores, t)
		if !ok {
			fmt.Fprint(screen, "\r\n")
			break
		}
		command, done := keys.interruptible(ctx)
		var output strings.Builder
		showWork(screen, in.progress, func() { err = s.console.Exec(command, &output, line) })
		if fmt.Fprint(t, names.Screen(output.String())); errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		if done() {
			_, _ = term.MakeRaw(fd) // as it was before the last resort
		}
		writeErrors(t, "", err, history.trouble())
		s.frame(t)
	}
	return nil
}

// showWork says how far some work has come, once it has taken a second. It leaves no trace.
func showWork(screen io.Writer, p *progress, work func()) {
	const erase = "\r\x1b[K"
	p.set(0, 0, "")
	finished := make(chan struct{})
	var showing sync.WaitGroup
	defer showing.Wait()
	defer close(finished)
	showing.Go(func() {
		for start, delay := time.Now(), progressDelay; p != nil; delay = progressRate {
			select {
			case <-time.After(delay):
				fmt.Fprintf(screen, "%s%v %.60v", erase, time.Since(start).Round(time.Second), p.latest.Load())
			case <-finished:
				if delay == progressRate {
					fmt.Fprint(screen, erase)
				}
				return
			}
		}
	})
	work()
}

// readLine gives the next line, or is closed at the end of the input.
func readLine(t *term.Terminal) <-chan string {
	result := make(chan string, 1)
	go func() {
		defer close(result)
		if line, err := t.ReadLine(); err == nil || errors.Is(err, term.ErrPasteIndicator) {
			result <- line
		}
	}()
	return result
}

// fit tells the line editor the size of the window, and returns its width.
func fit(t *term.Terminal, screen *os.File) int {
	width, height, err := term.GetSize(int(screen.Fd()))
	if err != nil || width == 0 {
		width, height = 80, 24
	}
	_ = t.SetSize(width, height) // the next write fails likewise
	return width
}

// complete returns the start of a line, completed. If that adds nothing, it shows the choices.
func (s *shell) complete(w io.Writer, start string, width int) string {
	const most = 100
	completed, choices := s.console.Complete(start)
	if completed != start || choices == nil {
		return completed
	}
	shown, widest := choices[:min(len(choices), most)], 0
	for i, choice := range shown {
		folder, _ := path.Split(strings.TrimSuffix(choice, "/"))
		shown[i] = choice[len(folder):]
		widest = max(widest, utf8.RuneCountInString(shown[i]))
	}
	var text strings.Builder
	for row := range slices.Chunk(shown, max(width/(widest+2), 1)) {
		for _, choice := range row[:len(row)-1] {
			fmt.Fprintf(&text, "%-*s", widest+2, choice)
		}
		fmt.Fprintln(&text, row[len(row)-1])
	}
	if len(choices) > most {
		fmt.Fprintf(&text, "and %d more\n", len(choices)-most)
	}
	fmt.Fprint(w, names.Screen(text.String()))
	return completed
}

// A keyboard passes on what is typed, except for Ctrl-C, which the line editor would take
// for the end. It clears the line, or cancels the command that is running. If that goes on
// regardless, a second one gives the terminal back, so that a third is a signal.
type keyboard struct {
	typed   chan []byte
	pending []byte

	mu      sync.Mutex
	cancel  func() // nil at the prompt
	presses int
}

func listenTo(input io.Reader, lastResort func()) *keyboard {
	const ctrlC, clearLine = "\x03", "\x05\x15" // Ctrl-E goes to the end, and Ctrl-U deletes back from there
	k := &keyboard{typed: make(chan []byte, 1024)}
	go func() {
		defer close(k.typed)
		for buffer := make([]byte, 256); ; {
			n, err := input.Read(buffer)
			for range bytes.Count(buffer[:n], []byte(ctrlC)) {
				k.interrupt(lastResort)
			}
			if k.typed <- bytes.ReplaceAll(buffer[:n], []byte(ctrlC), []byte(clearLine)); err != nil {
				return
			}
		}
	}()
	return k
}

func (k *keyboard) interrupt(lastResort func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.cancel != nil {
		k.cancel()
		if k.presses++; k.presses == 2 {
			lastResort()
		}
	}
}

// interruptible returns the context of one command. Done reports whether it came to the last resort.
func (k *keyboard) interruptible(ctx context.Context) (_ context.Context, done func() bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	k.cancel, k.presses = cancel, 0
	return ctx, func() bool {
		k.mu.Lock()
		defer k.mu.Unlock()
		cancel()
		k.cancel = nil
		return k.presses >= 2
	}
}

func (k *keyboard) Read(p []byte) (int, error) {
	for len(k.pending) == 0 {
		var open bool
		if k.pending, open = <-k.typed; !open {
			return 0, io.EOF
		}
	}
	n := copy(p, k.pending)
	k.pending = k.pending[n:]
	return n, nil
}
