package cook

import (
	"fmt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/wiring"
	"github.com/quarry/quarry/loaders"
)

// Read runs a file's loader and no more, and also returns each file that this has read,
// its own first. Unsaved is as for Substitute, which has no effect here. It is safe at any time.
func (s *session) Read(file string, unsaved map[string][]byte) (drafts []*asset.Draft, read []wiring.SourceFile, err error) {
	t, err := s.openTree(unsaved)
	if err != nil {
		return nil, nil, err
	}
	defer t.Close()
	defer func() {
		if cause := recover(); cause != nil {
			err = tree.About(file, fmt.Errorf("%w: %v", convert.ErrCrashed, cause))
		}
	}()
	files := &readFiles{Tree: t}
	drafts, _, err = (&loaders.Project{Root: t.Root, Limits: t.Limits, Files: files}).Load(file)
	return drafts, files.read, err
}

// ReadFile returns a file as the disk has it, and whether a loader claims it. It is safe at any time.
func (s *session) ReadFile(file string) (f wiring.SourceFile, isSource bool, err error) {
	t, err := s.openTree(nil)
	if err != nil {
		return f, false, err
	}
	defer t.Close()
	files := &readFiles{Tree: t}
	if _, err := files.ReadFile(file); err != nil {
		return f, false, tree.About(file, err)
	}
	loader, _ := t.LoaderFor(file)
	return files.read[0], loader != nil, nil
}

// FileWith returns the first of some files on the disk that has an ID, or "". It is safe at any time.
func (s *session) FileWith(id handle.ID, files []string) string {
	t, err := s.openTree(nil)
	if err != nil {
		return ""
	}
	defer t.Close()
	for _, file := range files {
		if dep, err := t.Find(file); err == nil && dep.ID == id {
			return file
		}
	}
	return ""
}

type readFiles struct {
	*tree.Tree
	read []wiring.SourceFile
}

func (r *readFiles) ReadFile(file string) ([]byte, error) {
	data, err := r.Tree.ReadFile(file)
	if path, _ := r.Resolve(file); err == nil {
		r.read = append(r.read, wiring.SourceFile{Path: path, Data: data})
	}
	return data, err
}
