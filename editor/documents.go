package editor

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/editor/internal/document"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/wiring"
)

// A sheet is an open document, with its standing in the editor.
type sheet struct {
	editor *Editor
	name   string
	id     handle.ID         // of its main asset, by which it is known if it moves; zero if it has none
	doc    document.Document // replaced when the file is read again

	substituted bool    // whether the source reads it from memory, as it does while it is divergent
	conflict    bool    // whether the disk no longer has its base
	unsaved     []entry // the steps that lead from its base to its present state
}

// Name returns the file's root-relative name.
func (s *sheet) Name() string { return s.name }

// Divergent reports whether it differs from its file.
func (s *sheet) Divergent() bool { return s.doc.Divergent() }

func (s *sheet) about(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", names.Printable(s.name), err)
}

// A File is the editable form of any source: its bytes. It is cooked from those after each
// transaction, as it would be from the disk, and so is all that reads it. Get one
// from [Editor.EditFile]; copies of it are the same document, until the editor is closed.
type File struct{ *sheet }

// Bytes returns the present contents, which are read-only and never change.
func (f File) Bytes() []byte { return f.file().Bytes() }

// Draft returns the main asset that the file's loader makes of those.
func (f File) Draft() (*asset.Draft, error) { return f.file().Draft() }

func (f File) file() *document.File { return f.doc.(*document.File) }

// A Scene is the editable form of a .scene or .prefab file: its rows. Each goes by its key,
// which for a spawned node the graph's Key gives. The root's is zero. Get one from
// [Editor.EditScene]; copies of it are the same document, until the editor is closed.
type Scene struct{ *sheet }

// Len returns the number of rows, without the root.
func (s Scene) Len() int { return s.scene().Len() }

// Node returns a copy of a row, and its parent.
func (s Scene) Node(key asset.Key) (n Node, parent asset.Key, ok bool) {
	row, parent, ok := s.scene().Node(key)
	return nodeOf(row), parent, ok
}

// Children yields the key and the name of each child of a row, in order.
func (s Scene) Children(key asset.Key) iter.Seq2[asset.Key, string] { return s.scene().Children(key) }

// Find returns the first row with a path of names from the root, such as "table/lamp".
func (s Scene) Find(path string) (key asset.Key, ok bool) {
	for step := range strings.SplitSeq(path, "/") {
		ok = false
		for child, name := range s.Children(key) {
			if ok = name == step; ok {
				key = child
				break
			}
		}
		if !ok {
			return 0, false
		}
	}
	return key, true
}

func (s Scene) scene() *document.Scene { return s.doc.(*document.Scene) }

// EditFile returns the editable form of a file, and the same one each time. It follows the
// disk for as long as it is not divergent.
func (e *Editor) EditFile(name string) (File, error) {
	s, err := e.open(name, false)
	return File{s}, err
}

// EditScene is EditFile for a scene that is to be edited node by node.
func (e *Editor) EditScene(name string) (Scene, error) {
	if extension := strings.ToLower(path.Ext(name)); extension != ".scene" && extension != ".prefab" {
		return Scene{}, fmt.Errorf("%s is not a .scene or .prefab file: make one that has it as a prefab, and override its nodes", names.Printable(name))
	}
	s, err := e.open(name, true)
	return Scene{s}, err
}

var errClosed = errors.New("the editor is closed")

func (e *Editor) open(name string, asScene bool) (*sheet, error) {
	if e.closed {
		return nil, errClosed
	}
	if file, label := names.Split(name); label != "" {
		return nil, fmt.Errorf("%s is a part of a file: edit %s, or make an asset (from) the part", names.Printable(name), names.Printable(file))
	}
	if s := e.sheets[names.FoldPath(name)]; s != nil {
		return s, s.checkForm(asScene)
	}
	file, _, err := e.source.ReadFile(name)
	if err != nil {
		return nil, err
	}
	doc, err := document.Open(document.Base{Files: document.Files{file}, IsScene: asScene}, project{e})
	if err != nil {
		return nil, err
	}
	return e.adopt(doc), nil
}

func (s *sheet) checkForm(asScene bool) error {
	if s.doc.Base().IsScene != asScene {
		return s.about(errors.New("a file cannot be open both as a scene and as bytes"))
	}
	return nil
}

// adopt makes a document that of its file, in place of any other and its history.
func (e *Editor) adopt(doc document.Document) *sheet {
	name := names.Clean(doc.Base().Files[0].Path)
	s := e.sheets[names.FoldPath(name)]
	if s == nil {
		s = &sheet{editor: e, name: name}
		e.sheets[names.FoldPath(name)] = s
		if _, isSource, _ := e.source.ReadFile(name); isSource { // so that its edits are checked
			e.source.Want(asset.Dep{Name: name})
		}
	}
	s.doc, s.id = doc, e.mainAsset(s)
	e.history.forget(s)
	return s
}

func (e *Editor) sortedSheets() []*sheet {
	return slices.SortedFunc(maps.Values(e.sheets), func(a, b *sheet) int { return strings.Compare(a.name, b.name) })
}

// project is an editor as its documents see it.
type project struct{ *Editor }

func (p project) Read(files document.Files) ([]*asset.Draft, []wiring.SourceFile, error) {
	return p.source.Read(files[0].Path, files.ByPath())
}

func (p project) TypeOf(dep asset.Dep) string {
	if p.overlay.Demand(dep) != nil {
		return ""
	}
	if e, ok := p.overlay.FindID(dep.ID); ok {
		return e.Type()
	}
	return ""
}
