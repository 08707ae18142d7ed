package blend

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/blender"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/blenderapp"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/blend/internal/container"
)

// A visit is one run of Blender, in a temporary folder. Blender asks for each file that it
// needs and gets a copy, so the build knows all that was read. The add-on's build.py asks.
type visit struct {
	src    *loaders.Source
	folder string
	shelf  *shelf
	said   []string // the last lines of Blender's own output
}

// A question is a line of Blender's output, after a mark that nothing else there has.
type question struct {
	What   string
	Text   string // a path or a message
	Origin string // the copy of the library in which the path stands, if it is in one
}

type answer struct {
	File   *file  `json:"file,omitempty"`
	Copy   string `json:"copy,omitempty"`
	Output string `json:"output,omitempty"`
	Open   bool   `json:"open,omitempty"` // the source has yet to be opened with the libraries as they are now
}

type file struct {
	ID   handle.ID `json:"id"`
	Name string    `json:"name"`
}

const start = `import sys; sys.path.insert(0, sys.argv[-2]); from io_scene_quarry import build; build.main(sys.argv[-1])`

func (v *visit) root() string   { return filepath.Join(v.folder, "project") }
func (v *visit) output() string { return filepath.Join(v.folder, "exported.pak") }

// prepare makes the copy of the source that Blender will open.
func (v *visit) prepare(file *container.File) error {
	path, err := v.placeOf(v.src.Dep)
	if err == nil {
		v.shelf, err = newShelf(v.src, file, v.folder, path)
	}
	return err
}

func (v *visit) run(program string) error {
	addon, mark := filepath.Join(v.folder, "addon"), rand.Text()
	if err := os.CopyFS(addon, blender.Addon()); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	cmd := blenderapp.Command(ctx, program, "--python-expr", start, "--", addon, mark)
	cmd.Dir, cmd.Env = v.folder, append(cmd.Env, "TMPDIR="+v.folder, "TMP="+v.folder, "TEMP="+v.folder, "PYTHONDONTWRITEBYTECODE=1")
	answers, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start Blender: %w", err)
	}
	if err := v.serve(output, answers, mark); err != nil {
		stop()
		_ = cmd.Wait() // it was killed
		return names.Lines(v.tidy(names.Message(err)))
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("its export by Blender failed (%w): %s", err, v.tidy(strings.Join(v.said, " | ")))
	}
	return nil
}

// serve answers until Blender ends, or the load fails.
func (v *visit) serve(output io.Reader, answers io.Writer, mark string) error {
	const kept = 8
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if text, ok := strings.CutPrefix(line, mark); ok {
			var q question
			if err := json.Unmarshal([]byte(text), &q); err != nil {
				return fmt.Errorf("the add-on cannot be understood: %w", err)
			}
			a, err := v.answer(q)
			if err != nil {
				return err
			}
			_ = json.NewEncoder(answers).Encode(a) // if Blender has died, its status tells more
		} else if line = strings.TrimSpace(line); line != "" && line != "Blender quit" {
			v.said = append(v.said[max(len(v.said)+1-kept, 0):], line)
		}
		if err != nil {
			return nil
		}
	}
}

func (v *visit) answer(q question) (a answer, err error) {
	switch q.What {
	case "job":
		a.File, a.Copy, a.Output = &file{v.src.ID, v.src.Name}, v.shelf.source.copy, v.output()
	case "find":
		var dep asset.Dep
		if dep, err = v.src.Refer(q.Text); err == nil {
			a.File = &file{dep.ID, dep.Name}
		} else if errors.Is(err, fs.ErrNotExist) {
			err = nil // the add-on says which object needs it
		}
	case "news":
		a.Open, err = v.shelf.settle()
	case "library":
		if err = v.shelf.fetch(v.shelf.at(q.Text), v.shelf.at(q.Origin)); err != nil {
			err = fmt.Errorf("a library that it links: %w", err)
		}
	case "file":
		if a.Copy, err = v.fetch(q); errors.Is(err, fs.ErrNotExist) {
			v.src.Warnf("%w", err)
			err = nil
		}
	case "warn":
		v.src.Warnf("%s", v.tidy(q.Text))
	default:
		err = names.Lines(strings.TrimSpace(q.Text)) // the add-on has escaped those within names
	}
	return a, err
}

// fetch copies a file of the project that is no library, and returns where to.
func (v *visit) fetch(q question) (string, error) {
	dep, err := v.src.LocateFrom(v.shelf.at(q.Origin).name, q.Text)
	if err != nil {
		return "", err
	}
	data, err := v.src.ReadFile(dep)
	if err != nil {
		return "", err
	}
	path, err := v.placeOf(dep)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, data, 0o600)
}

func (v *visit) placeOf(dep asset.Dep) (string, error) {
	local, err := filepath.Localize(dep.Name)
	if err != nil {
		return "", fmt.Errorf("%v cannot be a file's name on this system", dep)
	}
	return filepath.Join(v.root(), local), nil
}

// tidy turns the paths of copies into the names of their originals.
func (v *visit) tidy(text string) string {
	const slash = string(filepath.Separator)
	var pairs []string
	for _, library := range v.shelf.byKey {
		pairs = append(pairs, library.copy, names.Printable(library.name))
	}
	return strings.NewReplacer(append(pairs, v.root()+slash, "", v.folder+slash, "")...).Replace(text)
}
