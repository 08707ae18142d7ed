package cli

import (
	"embed"
	"fmt"
	"io"
	"strings"
)

// completeArgument, as the first, asks what may follow an unfinished command line.
const completeArgument = "complete-for-shell"

//go:embed shells
var shells embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `It completes commands, flags, files, profiles, and the names of the assets in a pak. Examples:

	quarry completion bash > ~/.local/share/bash-completion/completions/quarry
	quarry completion zsh > /usr/local/share/zsh/site-functions/_quarry
	quarry completion fish > ~/.config/fish/completions/quarry.fish`
}

func (c *completionCommand) Run(in *invocation) error {
	script, err := shells.ReadFile("shells/quarry." + c.Shell)
	if err != nil {
		return err
	}
	return in.print(map[string]string{"script": string(script)}, func(w io.Writer) { fmt.Fprintf(w, "%s", script) })
}

// answerShell serves the scripts in shells, which pass the command line up to the cursor.
// The first line that it prints says which paths the shell should offer, and each of the
// rest is a choice, perhaps with a tab and a description.
//
// Bash neither filters nor quotes choices, so it also passes the end of the line that
// it will replace, and gets what to put there.
func (p Program) answerShell(args []string) int {
	if len(args) == 0 {
		return badUsage
	}
	line := splitLine(args[0])
	o := p.offerFor(line.words)
	answer := []string{string(o.paths)}
	if len(args) > 1 {
		kept := splitLine(strings.TrimSuffix(args[0], args[1]))
		for _, c := range o.choices {
			if word := o.flag + c.word; strings.HasPrefix(word, line.last()) {
				answer = append(answer, kept.escape(strings.TrimPrefix(word, kept.last())))
			}
		}
	} else {
		for _, c := range o.choices {
			answer = append(answer, strings.TrimSuffix(c.word+"\t"+c.description, "\t"))
		}
	}
	fmt.Fprintln(p.Stdout, strings.Join(answer, "\n"))
	return done
}

// A shellLine is a command line that may stop in the middle of a word.
type shellLine struct {
	words []string // without their quoting; the last is where the cursor is, and may be empty
	quote byte     // the quotation mark that is still open, if any
}

// splitLine reads quotes and backslashes as a POSIX shell does. It expands nothing.
func splitLine(text string) (line shellLine) {
	var word []byte
	begun := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case line.quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			if begun {
				line.words = append(line.words, string(word))
			}
			word, begun = nil, false
			continue
		case line.quote == 0 && (c == '\'' || c == '"'):
			line.quote = c
		case line.quote != 0 && c == line.quote:
			line.quote = 0
		case c != '\\' || line.quote == '\'':
			word = append(word, c)
		case i+1 == len(text): // what it escapes is yet to be typed
		case text[i+1] == '\n':
			i++
			continue
		case line.quote == 0 || strings.IndexByte("$`\"\\", text[i+1]) >= 0:
			i++
			word = append(word, text[i])
		default:
			word = append(word, c)
		}
		begun = true
	}
	line.words = append(line.words, string(word))
	return line
}

func (l shellLine) last() string { return l.words[len(l.words)-1] }

// escape returns what to type at the end of the line for bash to read text as it is.
func (l shellLine) escape(text string) string {
	var typed strings.Builder
	for i, c := range []byte(text) {
		switch {
		case l.quote == '\'' && c == '\'', l.quote == '"' && c == '!': // only outside the quotes can these be escaped
			typed.Write([]byte{l.quote, '\\', c, l.quote})
		case l.quote == '"' && strings.IndexByte("$`\"\\", c) >= 0,
			l.quote == 0 && (strings.IndexByte(" !\"$&'()*;<>?[\\]^`{|}~", c) >= 0 || c == '#' && i == 0):
			typed.Write([]byte{'\\', c})
		default:
			typed.WriteByte(c)
		}
	}
	return typed.String()
}
