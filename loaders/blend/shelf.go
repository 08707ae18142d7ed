package blend

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/blend/internal/container"
)

// A shelf holds the copies of a source and of its libraries. Blender opens a library wherever
// a file says, so in a copy each has a path on the shelf. Nothing is there until Blender has
// missed it, since a library may name others that the source has no need of.
type shelf struct {
	src      *loaders.Source
	folder   string
	source   *document
	byPlace  map[string]*document // by where files say it is
	byKey    map[string]*document // by the name of its copy's folder
	byName   map[string]*document // those that have been found in the project
	stale    map[*document]bool   // those whose copies have a path that is out of date
	changed  bool
	unpacked int64 // the bytes of all the packed libraries that have a copy
}

// A document is the source, or a library.
type document struct {
	name    string // in the project; or until it is found there, where it is said to be
	copy    string
	fetched bool
	packed  []byte      // its content, if the source holds that
	links   []*document // the libraries that it names, in order
	namings []naming
}

// A naming is a path to a library, and the document that it stands in.
type naming struct {
	in      *document
	written string
}

// newShelf writes the source's copy, at a path of the caller's choice.
func newShelf(src *loaders.Source, file *container.File, folder, at string) (*shelf, error) {
	source := &document{name: src.Name, copy: at, fetched: true}
	s := &shelf{
		src: src, folder: folder, source: source, changed: true, stale: map[*document]bool{}, byKey: map[string]*document{},
		byPlace: map[string]*document{"//" + src.Name: source}, byName: map[string]*document{src.Name: source},
	}
	return s, s.add(source, file)
}

// add writes a document's copy, and gives a path to each library that it names.
func (s *shelf) add(d *document, file *container.File) error {
	for _, l := range file.Libraries {
		library := s.reserve(d, l.Path)
		if d == s.source && library.packed == nil { // Blender heeds no library's packed libraries
			library.packed = slices.Clone(l.Packed)
		}
		d.links = append(d.links, library)
	}
	return d.write(file)
}

// reserve returns the library that a path in a document stands for.
func (s *shelf) reserve(in *document, written string) *document {
	place := names.Clean(written)
	written, isRelative := strings.CutPrefix(written, "//")
	if isRelative {
		place = "//" + path.Join(path.Dir(in.name), names.Clean(written))
	}
	d := s.byPlace[place]
	if d == nil {
		// The key is secret, or a crafted file could claim to hold what is there.
		key := rand.Text()
		d = &document{name: strings.TrimPrefix(place, "//"), copy: filepath.Join(s.folder, key, fileName(written))}
		s.byPlace[place], s.byKey[key] = d, d
	}
	d.namings = append(d.namings, naming{in, written})
	return d
}

// fileName returns the last step of a path, after which Blender calls a library, and Quarry its parts.
func fileName(written string) string {
	name, err := filepath.Localize(written[strings.LastIndexAny(written, `/\`)+1:])
	if err != nil || name == "." {
		return "library.blend"
	}
	return name
}

// at returns the library whose copy has a path, or else the source.
func (s *shelf) at(file string) *document {
	return cmp.Or(s.byKey[filepath.Base(filepath.Dir(file))], s.source)
}

// fetch provides a library that Blender has looked for on behalf of a document.
func (s *shelf) fetch(d, linker *document) error {
	if d.fetched {
		return nil
	}
	d.fetched, s.changed = true, true
	if d.packed != nil {
		return d.about(s.unpack(d))
	}
	n := d.namingFor(linker, s.source)
	dep, err := s.src.LocateFrom(n.in.name, n.written)
	if err != nil {
		return err
	}
	d.name = dep.Name
	if same := s.byName[d.name]; same != nil { // two paths to one file are one library
		d.copy = same.copy
		for _, n := range d.namings {
			s.stale[n.in] = true
		}
		return nil
	}
	s.byName[d.name] = d
	data, err := s.src.ReadFile(dep)
	if err != nil {
		return err
	}
	file, err := container.Read(data, s.src.Limits)
	if err == nil {
		err = s.add(d, file)
	}
	return d.about(err)
}

// settle brings the copies up to date, and reports whether any has changed since the last call.
func (s *shelf) settle() (changed bool, err error) {
	for d := range s.stale {
		if err := d.relink(); err != nil {
			return false, d.about(err)
		}
	}
	clear(s.stale)
	changed, s.changed = s.changed, false
	return changed, nil
}

func (s *shelf) unpack(d *document) error {
	file, err := container.Read(d.packed, s.src.Limits)
	if err != nil {
		return err
	}
	s.unpacked += file.Size()
	if err := s.src.Limits.CheckBytes(s.unpacked); err != nil {
		return fmt.Errorf("with the others that are packed: %w", err)
	}
	return s.add(d, file)
}

// namingFor returns the source's path to a library, or else the linker's, or else the first.
func (d *document) namingFor(linker, source *document) naming {
	if d.namings[0].in == source {
		return d.namings[0]
	}
	return d.namings[max(slices.IndexFunc(d.namings, func(n naming) bool { return n.in == linker }), 0)]
}

// relink writes a copy again, with the paths that its libraries have by now.
func (d *document) relink() error {
	data, err := os.ReadFile(d.copy)
	if err != nil {
		return err
	}
	file, err := container.Read(data, asset.Limits{}) // which bound only decompression
	if err != nil {
		return err
	}
	return d.write(file)
}

func (d *document) write(file *container.File) error {
	var paths []string
	for _, library := range d.links {
		paths = append(paths, library.copy)
	}
	if err := os.MkdirAll(filepath.Dir(d.copy), 0o700); err != nil {
		return err
	}
	f, err := os.Create(d.copy)
	if err != nil {
		return err
	}
	return errors.Join(file.Write(f, paths), f.Close())
}

func (d *document) about(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", names.Printable(d.name), err)
	}
	return nil
}
