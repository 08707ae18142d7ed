// Package survey learns which files of a project need which others, by running their
// loaders and cooking nothing.
package survey

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/audio"
	"github.com/quarry/quarry/loaders/code"
	"github.com/quarry/quarry/loaders/data"
	"github.com/quarry/quarry/loaders/font"
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/loaders/video"
	"github.com/quarry/quarry/profile"
)

// A File is what is known of one source.
type File struct {
	asset.Dep
	Loader *loaders.Loader
	Type   string // of its main asset
	Bytes  int64

	Needs []string    // the files that it refers to by name or reads, sorted
	IDs   []handle.ID // what it refers to by UUID alone
	Parts []handle.ID
	Err   error // why it does not load; the rest is then what was learnt before that

	refers []string // those of Needs that are cooked in turn
}

// leaves are the loaders whose files need no others, with the type that each makes. They are not run.
var leaves = map[*loaders.Loader]string{
	images.Loader: asset.TextureType.Name(), audio.Loader: asset.AudioType.Name(), video.Loader: asset.VideoType.Name(),
	font.Loader: asset.FontType.Name(), data.Loader: asset.DataType.Name(),
}

// A Surveyor surveys one tree.
type Surveyor struct {
	Tree     *tree.Tree
	Jobs     int                                // at least 1
	Progress func(done, total int, name string) // may be nil; called on the caller's goroutine
}

// All surveys some files and all that they refer to, and returns them by folded name.
// The error is the context's.
func (s Surveyor) All(ctx context.Context, files []string) (map[string]*File, error) {
	found, readers := map[string]*File{}, make([]*reader, s.Jobs)
	for i := range readers {
		readers[i] = newReader(s.Tree)
	}
	for done := 0; len(files) > 0; {
		var wave []*File
		for _, name := range files {
			if folded := names.FoldPath(name); found[folded] == nil {
				found[folded] = &File{Dep: asset.Named(name)}
				wave = append(wave, found[folded])
			}
		}
		files = nil
		for f := range readAll(ctx, readers, wave) {
			if done, files = done+1, append(files, f.refers...); s.Progress != nil {
				s.Progress(done, len(found), f.Name)
			}
		}
	}
	return found, ctx.Err()
}

// readAll fills in the files, and sends each when it is done.
func readAll(ctx context.Context, readers []*reader, files []*File) <-chan *File {
	pending, done := make(chan *File, len(files)), make(chan *File)
	for _, f := range files {
		pending <- f
	}
	close(pending)
	var running sync.WaitGroup
	for _, r := range readers {
		running.Go(func() {
			for f := range pending {
				if ctx.Err() == nil {
					r.read(f)
					done <- f
				}
			}
		})
	}
	go func() { running.Wait(); close(done) }()
	return done
}

// A reader surveys one file at a time. It is the file system of its own view of the
// tree, and so sees what a loader opens.
type reader struct {
	fs.FS
	tree, watched *tree.Tree
	opened        []string
}

func newReader(t *tree.Tree) *reader {
	r := &reader{FS: t.FS, tree: t}
	r.watched = t.Through(r)
	return r
}

func (r *reader) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(r.FS, name) }
func (r *reader) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(r.FS, name) }

func (r *reader) Open(name string) (fs.File, error) {
	r.opened = append(r.opened, names.Clean(name))
	return r.FS.Open(name)
}

func (r *reader) read(f *File) {
	defer func() {
		if cause := recover(); cause != nil {
			f.Err = fmt.Errorf("its loader crashed: %v", cause)
		}
		if f.Err != nil && !strings.HasPrefix(f.Err.Error(), f.String()) {
			f.Err = &loaders.Error{File: f.Name, Err: f.Err}
		}
		f.Needs = slices.Compact(slices.Sorted(slices.Values(append(r.opened, f.refers...))))
		f.Needs, r.opened = slices.DeleteFunc(f.Needs, func(name string) bool { return name == f.Name }), nil
	}()
	f.Err = r.load(f)
}

func (r *reader) load(f *File) error {
	dep, err := r.tree.Find(f.Name)
	if err != nil {
		return err
	}
	f.Dep = dep
	if f.Loader, err = r.watched.LoaderFor(f.Name); err != nil || f.Loader == nil {
		return err
	}
	if info, err := r.Stat(f.Name); err == nil {
		f.Bytes = info.Size()
	}
	if f.Type = leaves[f.Loader]; f.Type != "" {
		return nil
	}
	drafts, _, err := r.watched.Load(f.Name)
	if err != nil {
		return err
	}
	f.Type = drafts[0].Type
	for _, d := range drafts {
		f.Parts = append(f.Parts, d.Dep().ID)
		for _, dep := range d.Deps {
			f.note(dep)
		}
	}
	if f.Loader == code.Loader {
		r.opened = storedIncludes(f, drafts)
	}
	return r.remaps(f, drafts)
}

// storedIncludes returns the files that a shader holds as parts. It has read others only
// in search of a cycle, and which ones changes with its name.
func storedIncludes(shader *File, drafts []*asset.Draft) (files []string) {
	for _, d := range drafts {
		if file, ok := strings.CutPrefix(d.Name, shader.Part("include/").Name); ok {
			files = append(files, file)
		}
	}
	return files
}

func (f *File) note(dep asset.Dep) {
	if file, _ := names.Split(dep.Name); file != "" && file != f.Name {
		f.refers = append(f.refers, file)
	} else if file == "" && !dep.ID.IsZero() {
		f.IDs = append(f.IDs, dep.ID)
	}
}

// remaps notes the materials that sidecars give a model.
func (r *reader) remaps(f *File, drafts []*asset.Draft) error {
	settings, err := r.tree.Settings(f.Name, profile.Profile{})
	for _, remap := range settings.Remaps {
		if !slices.ContainsFunc(drafts, func(d *asset.Draft) bool { return hasMaterial(d, remap.Name) }) {
			continue
		}
		if id, notID := handle.ParseID(remap.To); notID == nil {
			f.note(asset.Dep{ID: id})
			continue
		}
		file, _ := names.Split(remap.To)
		dep, missing := r.tree.Find(file)
		f.note(dep)
		err = errors.Join(err, missing)
	}
	return err
}

// hasMaterial reports whether d is the material with a name, or a mesh with a slot for it.
func hasMaterial(d *asset.Draft, name string) bool {
	if mesh := asset.MeshType.Record(d); mesh != nil {
		return slices.ContainsFunc(mesh.Submeshes.In(d.Tables), func(s asset.Submesh) bool { return s.Slot.Text(d.Tables) == name })
	}
	_, label := names.Split(d.Name)
	return label == "material/"+name
}
