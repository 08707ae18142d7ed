package move

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/quarry/quarry/cook/internal/tree"
	"github.com/quarry/quarry/internal/names"
)

// A place is a root-relative path. As much of it as exists is spelled as it is on disk.
type place struct {
	name           string
	exists, folder bool
}

// locate finds a path as it was before the move, by Quarry's rule for names. It follows no link.
func (p *Plan) locate(name string) (place, error) {
	at := place{".", true, true}
	for step := range strings.SplitSeq(name, "/") {
		if step == "." {
			continue
		}
		if at.exists && !at.folder {
			return at, fmt.Errorf("%s is a file, and not a folder", names.Printable(at.name))
		}
		switch entries := p.list(at.name)[names.FoldPath(step)]; {
		case len(entries) == 0:
			at = place{name: path.Join(at.name, step)}
		case len(entries) > 1:
			return at, fmt.Errorf("%s and %s differ only in case or in how their accents are encoded: remove one, or rename it by hand",
				names.Printable(path.Join(at.name, entries[0].Name())), names.Printable(path.Join(at.name, entries[1].Name())))
		case entries[0].Type()&fs.ModeSymlink != 0:
			return at, fmt.Errorf("%s is a link: give the real path", names.Printable(path.Join(at.name, entries[0].Name())))
		default:
			at = place{path.Join(at.name, entries[0].Name()), true, entries[0].IsDir()}
		}
	}
	return at, nil
}

// A listing is a folder's entries, by folded name.
type listing map[string][]fs.DirEntry

func (p *Plan) list(folder string) listing {
	if p.folders[folder] == nil {
		entries, _ := fs.ReadDir(p.tree.FS, folder)
		l := listing{}
		for _, e := range entries {
			folded := names.FoldPath(e.Name())
			l[folded] = append(l[folded], e)
		}
		p.folders[folder] = l
	}
	return p.folders[folder]
}

// choose works out what is to go where.
func (p *Plan) choose(r Request) error {
	from, err := p.locate(r.Old)
	if err != nil {
		return err
	}
	to, err := p.locate(r.New)
	if err != nil {
		return err
	}
	respelled := to == from && !r.Into
	if respelled {
		to = place{name: path.Join(path.Dir(from.name), path.Base(r.New))}
	} else if to.folder || r.Into {
		if to, err = p.into(from, to, r); err != nil {
			return err
		}
	}
	p.Rename, p.Already = Rename{from.name, to.name}, !from.exists
	old, target := names.Printable(p.Old), names.Printable(p.New)
	switch _, label := names.Split(p.New + "/"); {
	case p.Old == ".", p.New == ".":
		return errors.New("the project's root cannot be renamed this way, and need not be: no name depends on it")
	case !from.exists && !to.exists:
		return fmt.Errorf("%s does not exist under the project root %s", old, names.Printable(p.tree.Root))
	case p.Old == p.New:
		return fmt.Errorf("%s is there already", old)
	case from.exists && to.exists:
		return fmt.Errorf("%s exists, and is never overwritten: remove it, or choose another name", target)
	case strings.HasPrefix(p.New, p.Old+"/") || strings.HasPrefix(p.Old, p.New+"/"):
		return fmt.Errorf("%s cannot become %s: one lies within the other", old, target)
	case isSettings(p.Old) || isSettings(p.New):
		return errors.New("a sidecar moves with its file, and the project file stays at the root: name a source or a folder")
	case label != "" && (from.folder || !strings.HasSuffix(label, "/") || strings.Count(label, "/") > 1), strings.Contains(p.New, `\`):
		return fmt.Errorf(`%s cannot be an asset's name: take out the # or the \`, target)
	}
	if from.exists {
		p.Renames = []Rename{p.Rename}
	}
	return p.chooseSidecar(respelled)
}

// into returns the target of a move to a folder. If the source is gone, the folder may
// hold it or be it.
func (p *Plan) into(from, folder place, r Request) (place, error) {
	within, err := p.locate(path.Join(folder.name, path.Base(from.name)))
	switch {
	case err != nil, from.exists, r.Into, within.exists && !within.folder:
		return within, err
	case r.Moved:
		return folder, nil
	case within.exists:
		return within, fmt.Errorf("%s may have gone into %s, or have become it: give %s in the first case, and add --moved in the second",
			names.Printable(from.name), names.Printable(folder.name), names.Printable(within.name))
	case p.tree.LoaderByName(from.name) != nil: // it was a file
		return within, nil
	}
	return folder, nil
}

func isSettings(name string) bool {
	return strings.EqualFold(path.Ext(name), ".meta") || strings.EqualFold(path.Base(name), tree.ProjectFile)
}

func (p *Plan) chooseSidecar(respelled bool) error {
	from, err := p.locate(p.Old + ".meta")
	if err != nil {
		return err
	}
	to, err := p.locate(p.New + ".meta")
	switch {
	case err != nil:
		return err
	case to.exists && !respelled && (from.exists || !p.Already):
		return fmt.Errorf("%s exists, and is never overwritten: remove it if it is left over", names.Printable(to.name))
	case from.exists && from.name != p.New+".meta":
		p.Renames = append(p.Renames, Rename{from.name, p.New + ".meta"})
	case to.exists && p.Already:
		p.history = append(p.history, Rename{to.name, p.Old + ".meta"})
	}
	if p.Already {
		p.history = append(p.history, p.reverse())
	}
	return nil
}

// checkLink refuses a move that would leave a link pointing elsewhere.
func (p *Plan) checkLink(link string) error {
	target, err := os.Readlink(filepath.Join(p.tree.Root, filepath.FromSlash(link)))
	if err != nil || filepath.IsAbs(target) || p.Already {
		return err
	}
	moved, _ := p.apply(link)
	wanted, _ := p.apply(path.Join(path.Dir(link), filepath.ToSlash(target)))
	if wanted != path.Join(path.Dir(moved), filepath.ToSlash(target)) {
		return fmt.Errorf("the link %s would break: remove it first", names.Printable(link))
	}
	return nil
}
