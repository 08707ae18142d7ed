package container

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// A Library is another .blend file that a file links to.
type Library struct {
	Path   string // as written: "//" starts one that is relative to the file
	Packed []byte // the whole library, if it is packed into the file

	block block
	end   int     // of the data blocks that belong to it
	paths []field // of its block
}

// A libraryShape is where a file's Library structs have what matters here.
type libraryShape struct {
	layout
	packed layout
	idName field
	paths  []field // the first is the one that Blender opens
}

// libraryShapeIn insists that only pointers come before a text. Where a struct's members
// have the names of its own, Blender uses its own offsets, whatever sizes the DNA gives them.
func libraryShapeIn(d *dna) (s libraryShape, err error) {
	id, err := d.layout("ID")
	if err != nil {
		return s, err
	}
	if s.layout, err = d.layout("Library"); err != nil {
		return s, err
	}
	if s.packed, err = d.layout("PackedFile"); err != nil {
		return s, err
	}
	s.idName = id.fields["name"]
	first := s.fields["id"]
	ok := first.typ == "ID" && first.offset == 0 && first.size == id.size && s.idName.isText && s.idName.pointersOnly
	// On disk, name is the path. Older files keep a second, absolute one.
	for _, name := range []string{"name", "filepath", "filename"} {
		if path, has := s.fields[name]; has {
			s.paths, ok = append(s.paths, path), ok && path.isText
		}
	}
	if !ok || len(s.paths) == 0 || !s.paths[0].pointersOnly {
		return s, errors.New("its DNA does not have a library's name and path as Blender writes them")
	}
	return s, nil
}

func (f *File) readLibrary(l *Library, s libraryShape) (err error) {
	if !s.describes(l.block) || !strings.HasPrefix(s.idName.text(l.block.body), "LI") {
		return fmt.Errorf("the library that ends at byte %d is something else", l.block.end)
	}
	l.Path, l.paths = s.paths[0].text(l.block.body), s.paths
	if packed, ok := f.pointee(l, s.fields["*packedfile"].in(l.block.body)); ok {
		l.Packed, err = f.readPacked(l, packed, s.packed)
	}
	return err
}

func (l layout) describes(b block) bool {
	return b.kind == l.kind && b.count == 1 && len(b.body) == l.size
}

func (f *File) readPacked(l *Library, b block, packed layout) ([]byte, error) {
	if length := packed.fields["size"]; packed.describes(b) && length.size == 4 {
		content, ok := f.pointee(l, packed.fields["*data"].in(b.body))
		if size := f.order.Uint32(length.in(b.body)); ok && int64(size) <= int64(len(content.body)) {
			return content.body[:size], nil
		}
	}
	return nil, fmt.Errorf("the packed library that ends at byte %d is not whole", l.end)
}

// pointee returns the one of a library's data blocks that a pointer refers to.
func (f *File) pointee(l *Library, pointer []byte) (b block, ok bool) {
	for at := l.block.end; at < l.end; at = b.end {
		if b, _ = f.blockAt(f.data, at); bytes.Equal(b.address, pointer) { // scan has read it before
			return b, true
		}
	}
	return block{}, false
}
