package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
)

// An offer is what may stand at the cursor.
type offer struct {
	flag    string // such as "--profile=", if the word begins so; the choices follow it
	choices []choice
	paths   pathKind
}

type choice struct{ word, description string }

// A pathKind says which paths the shell should add to the choices.
type pathKind string

const (
	noPaths     pathKind = "none"
	anyPaths    pathKind = "files"
	onlyFolders pathKind = "folders"
)

// A partialLine is what the words before the cursor have said.
type partialLine struct {
	command   *kong.Node
	arguments int        // how many of the command's it has
	awaited   *kong.Flag // the flag whose value comes next
	flagsOver bool       // after "--"
	paks      []string   // and sources, which may be paks too
}

// offerFor returns what may stand in place of the last word. The first is the program.
func (p Program) offerFor(words []string) offer {
	line := partialLine{command: p.parser(new(commands), nil).Model.Node}
	for i := 1; i < len(words)-1; i++ {
		line.read(words[i])
	}
	last := words[len(words)-1]
	name, _, hasValue := strings.Cut(last, "=")
	o := offer{paths: noPaths}
	switch {
	case line.awaited != nil:
		o = p.offerValues(line.awaited.Value, line.paks)
	case line.isFlag(last) && hasValue:
		if flag := line.flag(name); flag != nil {
			o = p.offerValues(flag.Value, line.paks)
			o.flag = name + "="
		}
	case line.isFlag(last):
		for _, flag := range line.flags() {
			o.add("--"+flag.Name, flag.Help)
		}
	case line.argument() != nil:
		o = p.offerValues(line.argument(), line.paks)
	default:
		for _, command := range line.command.Children {
			o.add(command.Name, command.Help)
		}
	}
	return o
}

func (l *partialLine) read(word string) {
	switch {
	case l.awaited != nil:
		l.note(l.awaited.Value, word)
		l.awaited = nil
	case word == "--":
		l.flagsOver = true
	case l.isFlag(word):
		name, value, hasValue := strings.Cut(word, "=")
		if flag := l.flag(name); flag != nil && hasValue {
			l.note(flag.Value, value)
		} else if flag != nil && !flag.IsBool() {
			l.awaited = flag
		}
	case l.argument() != nil:
		l.note(l.argument(), word)
		l.arguments++
	default:
		if i := slices.IndexFunc(l.command.Children, func(c *kong.Node) bool { return c.Name == word }); i >= 0 {
			l.command = l.command.Children[i]
		}
	}
}

func (l *partialLine) note(v *kong.Value, word string) {
	if kind := kindOf(v); kind != "PAK" && kind != "SRC" {
		return
	}
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		home, _ := os.UserHomeDir()
		word = filepath.Join(home, rest)
	}
	l.paks = append(l.paks, word)
}

func (l *partialLine) isFlag(word string) bool { return !l.flagsOver && strings.HasPrefix(word, "-") }

func (l *partialLine) flags() []*kong.Flag { return slices.Concat(l.command.AllFlags(true)...) }

func (l *partialLine) flag(word string) *kong.Flag {
	for _, flag := range l.flags() {
		if word == "--"+flag.Name || word == "-"+string(flag.Short) {
			return flag
		}
	}
	return nil
}

// argument returns the command's next argument, or nil if it takes no more.
func (l *partialLine) argument() *kong.Value {
	all := l.command.Positional
	if l.arguments < len(all) {
		return all[l.arguments]
	}
	if len(all) > 0 && all[len(all)-1].IsSlice() {
		return all[len(all)-1]
	}
	return nil
}

// kindOf returns what the help calls a value, in capitals.
func kindOf(v *kong.Value) string {
	if v.Flag != nil {
		return strings.ToUpper(v.Flag.PlaceHolder)
	}
	return strings.ToUpper(v.Name)
}

func (p Program) offerValues(v *kong.Value, paks []string) offer {
	o := offer{paths: noPaths}
	switch kindOf(v) {
	case "FILE", "SRC", "PAK", "OUT.PAK", "BASE.PAK", "A", "B", "OLD", "NEW":
		o.paths = anyPaths
	case "DIR":
		o.paths = onlyFolders
	case "NAME|FILE":
		o.paths = anyPaths
		for _, name := range profile.Names() {
			o.add(name, "")
		}
	case "TYPE":
		for _, t := range cmp.Or(p.Registry, asset.NewRegistry()).Types() {
			o.add(t.Name, "")
		}
	case "ASSET":
		o.addAssets(paks, "")
	case "SCENE":
		o.addAssets(paks, asset.SceneType.Name())
	default:
		for word := range strings.SplitSeq(v.Enum, ",") {
			o.add(word, "")
		}
	}
	return o
}

// addAssets adds the paks' assets of one type, or for "" of all. It passes over what is no pak.
func (o *offer) addAssets(paks []string, typeName string) {
	for _, path := range paks {
		if r, _ := readIndex(path); r != nil {
			for e := range r.Entries("") {
				if typeName == "" || e.Type() == typeName {
					o.add(e.Dep().Name, "")
				}
			}
		}
	}
}

// add offers a word, with the first sentence of its help, unless it would drive the terminal.
func (o *offer) add(word, help string) {
	if word != "" && names.Printable(word) == word {
		sentence, _, _ := strings.Cut(help, ". ")
		o.choices = append(o.choices, choice{word, strings.TrimSuffix(sentence, ".")})
	}
}
