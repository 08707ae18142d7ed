package code

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/finder"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
)

// A shaderFile is the source being loaded, or a file that it includes at any depth.
type shaderFile struct {
	asset.Dep
	depth                int64 // the fewest includes that lead to it from the source
	text                 []byte
	includes, includedBy []*shaderFile

	// These count only if the source stores the file. If not, the file's own load gives them.
	warnings []string
	err      error

	cyclic bool      // it leads back to the source
	stored asset.Dep // what the source depends on for it
}

// addIncludes makes shader depend on the files that it includes.
//
// Two kinds of file cannot be a dependency as they are: one that is not a
// shader by its name, such as "common.h", and one that closes a cycle,
// which guards make legal but the asset graph does not. Those are
// returned as parts of the source, and what they include counts as its own.
func addIncludes(shader *asset.Draft, language asset.ShaderLanguage, src *loaders.Source) ([]*asset.Draft, error) {
	root := &shaderFile{Dep: src.Dep, text: shader.Parts[0], stored: src.Dep}
	readIncludes(root, src)
	root.markCyclic()
	var parts []*asset.Draft
	for queue := []*shaderFile{root}; len(queue) > 0; queue = queue[1:] {
		kept := queue[0]
		for _, warning := range kept.warnings {
			src.Warnf("%s", warning)
		}
		if kept.err != nil {
			return nil, kept.err
		}
		for _, f := range kept.includes {
			if !f.stored.ID.IsZero() {
				continue
			}
			if f.stored = f.Dep; f.cyclic || !isShader(f.Name) {
				f.stored = src.Part("include/" + f.Name)
				parts, queue = append(parts, newShader(language, asset.NoStage, f.text).As(f.stored)), append(queue, f)
			}
			shader.AddDep(f.stored)
		}
	}
	return parts, nil
}

func (f *shaderFile) markCyclic() {
	for _, user := range f.includedBy {
		if !user.cyclic {
			user.cyclic = true
			user.markCyclic()
		}
	}
}

func isShader(file string) bool { return shaderLanguages[extension(file)] != 0 }

// outranks orders shaders, so that a cycle is left to the highest one in it, as in Chang and
// Roberts's election of a ring's leader. A shader then need not look through any that outranks it.
// IDs are as good as random, so in a chain of n each reads about ln n others, and not all the rest.
// One that is named for a stage is seldom included, so it ranks low and reads no header that is a shader.
func outranks(a, b asset.Dep) bool {
	if isHeader := namedStage(a.Name) == asset.NoStage; isHeader != (namedStage(b.Name) == asset.NoStage) {
		return isHeader
	}
	return a.ID.Compare(b.ID) > 0
}

// readIncludes reads and links the files that root leads to, stopping at shaders that outrank it.
func readIncludes(root *shaderFile, src *loaders.Source) {
	known, size := map[string]*shaderFile{root.Name: root}, int64(len(root.text))
	read := func(f *shaderFile) error {
		if err := src.Limits.CheckDepth(f.depth); err != nil {
			return fmt.Errorf("the nesting of includes: %w", err)
		}
		if f.depth > finder.LongestChain {
			return fmt.Errorf("includes are nested more than %d deep", finder.LongestChain)
		}
		data, err := src.ReadFile(f.Dep)
		if err != nil {
			return err
		}
		size += int64(len(data))
		if err := src.Limits.CheckBytes(size); err != nil {
			return fmt.Errorf("the size of the shader with its includes: %w", err)
		}
		var mended bool
		if f.text, mended, err = readText(f.Name, data, src.Limits); mended {
			f.warnings = append(f.warnings, fmt.Sprintf("%q %s", f.Name, notUTF8))
		}
		return err
	}
	for queue := []*shaderFile{root}; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		for line, written := range f.paths {
			fault := func(err error) error {
				return &loaders.Error{File: f.Name, Line: line, Err: fmt.Errorf("#include: %w", err)}
			}
			dep, err := locate(src, f.Name, written)
			if err != nil {
				f.err = fault(err)
				break
			}
			included := known[dep.Name]
			if included == nil {
				included = &shaderFile{Dep: dep, depth: f.depth + 1}
				known[dep.Name] = included
				if !isShader(dep.Name) || outranks(root.Dep, dep) {
					if err := read(included); err != nil {
						included.err = fault(err)
					}
					queue = append(queue, included)
				}
			}
			f.includes, included.includedBy = append(f.includes, included), append(included.includedBy, f)
		}
	}
}

// paths yields the line and the path of each #include, and warns of the first that has no path.
func (f *shaderFile) paths(yield func(line int, written string) bool) {
	warned := false
	for _, d := range directives(f.text) {
		switch written, ok := d.path(); {
		case d.name != "include":
		case ok && !yield(d.line, written):
			return
		case !ok && !warned:
			warned = true
			f.warnings = append(f.warnings,
				fmt.Sprintf("line %d of %v includes %.80q, which is not a path: no such line is a dependency", d.line, f.Dep, d.argument))
		}
	}
}

// locate seeks an include from the folder of the file that names it, then from
// each folder above, which stand in for a compiler's include paths.
func locate(src *loaders.Source, from, written string) (asset.Dep, error) {
	for folder := from; folder != "."; {
		folder = path.Dir(folder)
		dep, err := src.Refer("./" + path.Join(folder, names.Clean(written)))
		if !errors.Is(err, fs.ErrNotExist) && (err != nil || dep.Name != from) {
			return dep, err
		}
	}
	dep, err := src.LocateFrom(from, written)
	if err == nil && dep.Name == from && path.Dir(names.Clean(written)) != "." {
		// Seeking by file name alone has only found the file that is asking.
		return asset.Dep{}, fmt.Errorf("%s: %w", names.Printable(written), fs.ErrNotExist)
	}
	return dep, err
}
