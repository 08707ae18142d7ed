package code

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
)

// A shaderFile is the source being loaded, or a file that it includes at any depth.
type shaderFile struct {
	asset.Dep
	text                 []byte
	depth                int64 // the fewest includes that lead to it from the source
	includes, includedBy []*shaderFile

	cyclic bool      // it leads back to the source
	stored asset.Dep // what the source depends on for it
}

// addIncludes makes shader depend on the files that it includes.
//
// Two kinds of file cannot be a dependency as they are: one that is not a
// shader by its name, such as "common.h", and one that includes the source in
// turn, which guards make legal but the asset graph does not. Those are
// returned as parts of the source, and what they include counts as its own.
func addIncludes(shader *asset.Draft, language asset.ShaderLanguage, src *loaders.Source) ([]*asset.Draft, error) {
	root := &shaderFile{Dep: src.Dep, text: shader.Parts[0], stored: src.Dep}
	if err := readIncludes(root, src); err != nil {
		return nil, err
	}
	root.markCyclic()
	var parts []*asset.Draft
	for queue := root.includes; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		if !f.stored.ID.IsZero() {
			continue
		}
		if f.stored = f.Dep; f.cyclic || shaderLanguages[extension(f.Name)] == 0 {
			f.stored = src.Part("include/" + f.Name)
			parts = append(parts, newShader(language, asset.NoStage, f.text).As(f.stored))
			queue = append(queue, f.includes...)
		}
		shader.AddDep(f.stored)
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

// readIncludes reads and links every file that root leads to.
func readIncludes(root *shaderFile, src *loaders.Source) error {
	known, size := map[string]*shaderFile{root.Name: root}, int64(len(root.text))
	read := func(dep asset.Dep, depth int64) (*shaderFile, error) {
		if err := src.Limits.CheckDepth(depth); err != nil {
			return nil, fmt.Errorf("the nesting of includes: %w", err)
		}
		data, err := src.ReadFile(dep)
		if err != nil {
			return nil, err
		}
		size += int64(len(data))
		if err := src.Limits.CheckBytes(size); err != nil {
			return nil, fmt.Errorf("the size of the shader with its includes: %w", err)
		}
		text, err := readText(src, dep.Name, data)
		return &shaderFile{Dep: dep, text: text, depth: depth}, err
	}
	for queue := []*shaderFile{root}; len(queue) > 0; queue = queue[1:] {
		f, warned := queue[0], false
		for _, d := range directives(f.text) {
			if d.name != "include" {
				continue
			}
			written, ok := d.path()
			if !ok {
				if !warned {
					src.Warnf("line %d of %v includes %.80q, which is not a path: no such line is a dependency", d.line, f.Dep, d.argument)
				}
				warned = true
				continue
			}
			dep, err := locate(src, f.Name, written)
			if err == nil && known[dep.Name] == nil {
				known[dep.Name], err = read(dep, f.depth+1)
				queue = append(queue, known[dep.Name])
			}
			if err != nil {
				return &loaders.Error{File: f.Name, Line: d.line, Err: fmt.Errorf("#include: %w", err)}
			}
			included := known[dep.Name]
			f.includes, included.includedBy = append(f.includes, included), append(included.includedBy, f)
		}
	}
	return nil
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
