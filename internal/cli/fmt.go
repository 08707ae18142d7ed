package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/internal/atomicfile"
	"github.com/quarry/quarry/internal/finder"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders/scenetext"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/serialize/sexpr"
)

type fmtCommand struct {
	Files []string `arg:"" name:"file" help:"Scenes, prefabs, materials, profiles, sidecars and Quarry's other texts."`
	Check bool     `help:"Change nothing, and fail if a file is not in canonical form."`
}

func (*fmtCommand) Help() string {
	return `It prints the names of the files that it changes. Examples:

	quarry fmt levels/hall.scene oak.material
	quarry fmt --check levels/*.scene`
}

type fmtResult struct {
	Changed []string `json:"changed"`
	Errors  []string `json:"errors"`
}

var settingsExtensions = []string{".profile", ".meta", ".project"}

func (c *fmtCommand) Run(in *invocation) error {
	result := fmtResult{Changed: []string{}}
	var failures []error
	for i, file := range c.Files {
		if err := in.ctx.Err(); err != nil {
			return err
		}
		in.progress.set(i, len(c.Files), file)
		if changed, err := c.format(file); err != nil {
			failures = append(failures, err)
		} else if changed {
			result.Changed = append(result.Changed, file)
		}
	}
	if c.Check && len(result.Changed) > 0 {
		failures = append(failures, fmt.Errorf("%s not in canonical form: run quarry fmt without --check", count(len(result.Changed), "file")))
	}
	result.Errors = messages(failures...)
	return errors.Join(append(failures, in.print(result, func(w io.Writer) {
		for _, file := range result.Changed {
			fmt.Fprintln(w, names.Printable(file))
		}
	}))...)
}

func (c *fmtCommand) format(file string) (changed bool, err error) {
	format := text.Format
	switch extension := strings.ToLower(filepath.Ext(file)); {
	case slices.Contains(settingsExtensions, extension):
		format = func(name string, data []byte) ([]byte, error) { return sexpr.Format(name, data, nil) }
	case !slices.Contains(scenetext.Loader.Extensions, extension):
		known := slices.Concat(scenetext.Loader.Extensions, settingsExtensions)
		return false, about(file, fmt.Errorf("not one of Quarry's text files, which end in %s", strings.Join(known, ", ")))
	}
	f, err := openInProject(file)
	if err != nil {
		return false, about(file, err)
	}
	defer f.root.Close()
	old, err := f.read()
	if err != nil {
		return false, err
	}
	canonical, err := format(file, old)
	if err != nil || bytes.Equal(old, canonical) {
		return false, err
	}
	if c.Check {
		return true, nil
	}
	return true, f.write(canonical)
}

// openInProject confines a file to the root that a build of it would have, which the caller closes.
// It fails if links lead the file out of that.
func openInProject(path string) (textFile, error) {
	absolute, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(absolute)
	}
	if err != nil {
		return textFile{}, err
	}
	folder := filepath.Dir(absolute)
	folder = cmp.Or(finder.MarkedRoot(folder), folder)
	if err := finder.CheckWithin(folder, absolute); err != nil {
		return textFile{}, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return textFile{}, err
	}
	name, _ := filepath.Rel(folder, absolute) // the one is above the other
	if name, err = atomicfile.Follow(root, name); err != nil {
		root.Close()
		return textFile{}, err
	}
	return textFile{path, root, name}, nil
}
