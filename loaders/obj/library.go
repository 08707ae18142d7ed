package obj

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
)

// A library is the materials of all of a model's MTL files. The first of a name counts.
type library struct {
	src           *loaders.Source
	exact, folded map[string]*definition
	opened        map[asset.Dep]error
	warnings      int
	incomplete    bool // a file could not be read, and a warning says so
}

// A definition is the statements of one material.
type definition struct {
	file, name string
	byBlender  bool // Blender gives some maps a meaning of its own
	statements []statement
	made       *asset.Draft // any number of spellings may lead to it
}

// openLibraries reads the files that mtllib lines name. If that gives none, it
// tries the one that is named like the model, as the two are often renamed together.
func openLibraries(src *loaders.Source, lines []statement) *library {
	l := &library{src: src, exact: map[string]*definition{}, folded: map[string]*definition{}, opened: map[asset.Dep]error{}}
	seen := map[string]bool{}
	for _, s := range lines {
		if seen[s.rest] {
			continue
		}
		seen[s.rest] = true
		if l.open(s.name()) == nil {
			continue
		}
		for _, file := range splitLibraries(uncommented(s.rest)) {
			if err := l.open(file); err != nil {
				l.warnf("line %d: a material library is left out: %w", s.line, err)
				l.incomplete = true
			}
		}
	}
	if !slices.Contains(slices.Collect(maps.Values(l.opened)), nil) {
		base := path.Base(src.Name)
		_ = l.open(strings.TrimSuffix(base, path.Ext(base)) + ".mtl") // only a guess, so it need not exist
	}
	return l
}

// libraryName matches a quoted name, one that runs to ".mtl", or all that is left.
var libraryName = regexp.MustCompile(`(?i)"([^"]*)"|(\S.*?\.mtl)(?:\s|$)|(\S.*)`)

// splitLibraries cuts a list of file names, which may have bare or escaped spaces.
func splitLibraries(list string) (files []string) {
	for _, match := range libraryName.FindAllStringSubmatch(list, -1) {
		files = append(files, strings.ReplaceAll(match[1]+match[2]+match[3], `\ `, " "))
	}
	return files
}

func (l *library) open(written string) error {
	file, err := l.src.Locate(written)
	if err != nil {
		return err
	}
	if _, known := l.opened[file]; !known {
		l.opened[file] = l.read(file)
	}
	return l.opened[file]
}

// warnf reports a fault of a library, of which there may be any number.
func (l *library) warnf(format string, args ...any) {
	const most = 100
	switch l.warnings++; {
	case l.warnings <= most:
		l.src.Warnf(format, args...)
	case l.warnings == most+1:
		l.src.Warnf("only the first %d warnings about materials are given", most)
	}
}

func (l *library) read(file asset.Dep) error {
	data, err := l.src.ReadFile(file)
	if err != nil {
		return err
	}
	text, err := decode(data)
	if err != nil {
		return &loaders.Error{File: file.Name, Err: err}
	}
	byBlender, current := strings.HasPrefix(strings.TrimSpace(text), "# Blender"), &definition{}
	for s := range statements(text) {
		if s.keyword != "newmtl" {
			current.statements = append(current.statements, s)
			continue
		}
		name := names.NFC(s.name())
		current = &definition{file: file.Name, name: name, byBlender: byBlender}
		if l.exact[name] == nil {
			l.exact[name] = current
		}
		if name = fold(name); l.folded[name] == nil {
			l.folded[name] = current
		}
	}
	return nil
}

// find returns the named material, if need be in another case or spacing, or nil.
func (l *library) find(name string) *definition {
	name = names.NFC(name)
	if def := l.exact[name]; def != nil {
		return def
	}
	return l.folded[fold(name)]
}

func fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }
