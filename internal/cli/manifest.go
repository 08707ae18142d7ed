package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/internal/manifest"
	"github.com/quarry/quarry/internal/names"
)

type manifestCommand struct {
	Dir    string `arg:"" optional:"" default:"." help:"The root of the tree. The default is the current folder."`
	Verify bool   `help:"Write nothing, and fail unless the tree is as the manifest says."`
	File   string `short:"o" placeholder:"FILE" help:"The manifest. The default is quarry.sha256 in the folder."`
}

func (*manifestCommand) Help() string {
	return `It lists every file but the dot files. In that folder, "sha256sum -c quarry.sha256" checks it too. Examples:

	quarry manifest assets
	quarry manifest assets --verify --file release.sha256`
}

type manifestResult struct {
	OK       bool     `json:"ok"`
	Manifest string   `json:"file"`
	Files    int      `json:"files"`
	Changed  []string `json:"changed"`
	Missing  []string `json:"missing"`
	Added    []string `json:"added"`
	Renamed  []rename `json:"renamed"`
	Errors   []string `json:"errors"`
}

type rename struct {
	Old string `json:"old"`
	New string `json:"new"`
}

func (c *manifestCommand) Run(in *invocation) error {
	result := manifestResult{Manifest: cmp.Or(c.File, filepath.Join(c.Dir, manifest.FileName)), Renamed: []rename{}}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return about(c.Dir, err)
	}
	defer root.Close()
	file := textFile{path: result.Manifest}
	if c.File == "" {
		file.root, file.name = root, manifest.FileName
		if _, err := root.Readlink(file.name); err == nil {
			return about(file.path, errors.New("it is a link: remove it, or name the manifest with --file"))
		}
	}
	options := manifest.Options{Progress: in.progress.set}
	options.Except, _ = file.stat()
	var d manifest.Difference
	if c.Verify {
		result.Files, d, err = verifyManifest(in, root.FS(), file, options)
	} else {
		result.Files, err = writeManifest(in, root.FS(), file, options)
	}
	result.OK, result.Errors = err == nil, messages(err)
	result.Changed, result.Missing, result.Added = orEmpty(d.Changed), orEmpty(d.Missing), orEmpty(d.Added)
	for _, r := range d.Renamed {
		result.Renamed = append(result.Renamed, rename(r))
	}
	return errors.Join(err, in.print(result, func(w io.Writer) {
		if c.Verify {
			result.write(w)
		} else if result.OK {
			fmt.Fprintf(w, "%s: listed %s\n", names.Printable(result.Manifest), count(result.Files, "file"))
		}
	}))
}

func readManifest(file textFile) (manifest.Manifest, error) {
	text, err := file.read()
	if err != nil {
		return nil, err
	}
	return manifest.Parse(file.path, text)
}

func writeManifest(in *invocation, tree fs.FS, file textFile, o manifest.Options) (files int, err error) {
	if o.Except != nil && o.Except.Size() > 0 {
		if _, err := readManifest(file); err != nil {
			return 0, about(file.path, errors.New("this is no manifest, and would be overwritten: remove it, or choose another file"))
		}
	}
	m, err := manifest.Of(in.ctx, tree, o)
	if err != nil {
		return 0, err
	} else if len(m) == 0 {
		return 0, about(file.path, errors.New("the folder holds no file to list"))
	}
	return len(m), file.write(m.Bytes())
}

func verifyManifest(in *invocation, tree fs.FS, file textFile, o manifest.Options) (files int, d manifest.Difference, err error) {
	if o.Also, err = readManifest(file); err != nil {
		return 0, d, err
	}
	now, err := manifest.Of(in.ctx, tree, o)
	if err != nil {
		return 0, d, err
	}
	d = o.Also.Compare(now)
	if n := len(d.Changed) + len(d.Missing) + len(d.Added) + len(d.Renamed); n > 0 {
		err = about(file.path, fmt.Errorf("the tree differs from it in %s", count(n, "file")))
	}
	return len(o.Also), d, err
}

func (r manifestResult) write(w io.Writer) {
	if r.OK {
		fmt.Fprintf(w, "%s: ok, %s\n", names.Printable(r.Manifest), count(r.Files, "file"))
	}
	writeLabelled(w, "changed", r.Changed)
	writeLabelled(w, "missing", r.Missing)
	writeLabelled(w, "added", r.Added)
	writeRenames(w, "renamed", r.Renamed)
}

func writeLabelled(w io.Writer, label string, files []string) {
	for _, file := range files {
		fmt.Fprintf(w, "%-8s %s\n", label, names.Printable(file))
	}
}

func writeRenames(w io.Writer, label string, renames []rename) {
	for _, r := range renames {
		fmt.Fprintf(w, "%-8s %s -> %s\n", label, names.Printable(r.Old), names.Printable(r.New))
	}
}

// orEmpty keeps a list from being null in JSON.
func orEmpty(list []string) []string { return append([]string{}, list...) }
