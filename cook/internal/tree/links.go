package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"syscall"

	"github.com/quarry/quarry/internal/home"
	"github.com/quarry/quarry/internal/names"
)

// blameLink rewords an os.Root's refusal to follow a link, which names neither the
// link nor a remedy. Any other error stays as it is.
func blameLink(root fs.FS, name string, err error) error {
	if _, ofTheOS := errors.AsType[syscall.Errno](err); err == nil || ofTheOS {
		return err
	}
	for link := name; link != path.Dir(link); link = path.Dir(link) {
		target, notALink := fs.ReadLink(root, link)
		if notALink != nil {
			continue
		}
		subject := "it"
		if link != name {
			subject = names.Printable(link)
		}
		return &fs.PathError{Op: "open", Path: names.Printable(name), Err: fmt.Errorf(
			"%s is a link to %s, and only relative links within the project root are followed: "+
				"put a copy in its place, or use a relative link and a root that holds both", subject, names.Printable(target))}
	}
	return err
}

// LeadsToHidden reports whether a file exists and, once links are followed, is a dot file
// or lies in a dot folder.
func (t *Tree) LeadsToHidden(file string) bool {
	actual, err := t.Resolve(file)
	if err != nil {
		return false
	}
	target, err := filepath.Rel(home.Resolve(t.Root), home.Resolve(filepath.Join(t.Root, actual)))
	return err != nil || filepath.IsLocal(target) && names.Hidden(target) // one outside cannot be read at all
}
