package console

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/quarry/quarry/internal/names"
)

// Complete takes a line up to the cursor, and returns it with its last word extended as far
// as is certain. If there are still several choices it returns those too, in order. A name
// is completed in any case, and a folder at a time.
func (c *Console) Complete(line string) (completed string, choices []string) {
	words, last := split(line)
	if last.start == len(line) {
		words = append(words, "")
	}
	candidates := c.names()
	if len(words) > 1 {
		command, args, err := c.lookup(words[:len(words)-1])
		if err != nil || command.Complete == nil {
			return line, nil
		}
		candidates = command.Complete(append(slices.Clip(args), words[len(words)-1]))
	}
	typed := []rune(slashed(words[len(words)-1]))
	matches := slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		return len(shared([]rune(candidate), typed)) < len(typed) || names.Printable(candidate) != candidate
	})
	if len(matches) == 0 {
		return line, nil
	}
	slices.Sort(matches)
	if matches = slices.Compact(matches); len(matches) == 1 && !strings.HasSuffix(matches[0], "/") {
		return line[:last.start] + spell(matches[0], true) + " ", nil
	}
	common := []rune(matches[0])
	for _, match := range matches {
		common = shared(common, []rune(match))
	}
	for _, match := range matches {
		if i := strings.IndexByte(match[min(len(string(common)), len(match)):], '/'); i >= 0 {
			match = match[:len(string(common))+i+1]
		}
		choices = append(choices, match)
	}
	if choices = slices.Compact(choices); len(choices) == 1 {
		choices = nil
	}
	return line[:last.start] + spell(string(common), false), choices
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// shared returns as much of a as b begins with too, in any case.
func shared(a, b []rune) []rune {
	n := 0
	for n < min(len(a), len(b)) && unicode.ToLower(a[n]) == unicode.ToLower(b[n]) {
		n++
	}
	return a[:n]
}

// assetNames completes an asset. It cooks nothing: of a source folder it offers the files.
func (c *Console) assetNames(args []string) (found []string) {
	for _, info := range c.d.Survey() {
		found = append(found, info.Name)
	}
	folder, _ := path.Split(slashed(args[len(args)-1]))
	if c.options.Editor == nil {
		return found
	}
	root, err := os.OpenRoot(c.options.Editor.Root())
	if err != nil {
		return found
	}
	defer root.Close()
	files, _ := fs.ReadDir(root.FS(), path.Clean(folder)) // without the folder there is nothing to offer
	for _, file := range files {
		if name := file.Name(); file.IsDir() && name[0] != '.' {
			found = append(found, folder+name+"/")
		} else if name[0] != '.' && path.Ext(name) != ".meta" {
			found = append(found, folder+name)
		}
	}
	return found
}

// oneOf completes the first argument.
func oneOf(words ...string) func([]string) []string {
	return func(args []string) []string {
		if len(args) > 1 {
			return nil
		}
		return words
	}
}
