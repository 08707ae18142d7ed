package manifest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/internal/names"
)

var (
	errLink    = errors.New("it is a link, which a manifest cannot vouch for: put the file itself there, or remove the link")
	errSpecial = errors.New("it is not a regular file")
	errChanged = errors.New("it changed while it was being read: try again once nothing is writing to it")
)

// Options say which files Of reads.
type Options struct {
	Except   fs.FileInfo // a file to leave out, such as the manifest itself
	Also     Manifest    // files to take in if they exist, even if they are dot files
	Progress func(done, total int, name string)
}

// Of reads every file of a tree but the dot files. Its error joins one for each link,
// each file that cannot be read, and each that changes meanwhile.
func Of(ctx context.Context, tree fs.FS, o Options) (Manifest, error) {
	m := maps.Clone(o.Also)
	if m == nil {
		m = Manifest{}
	}
	var failures []error
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			failures = append(failures, about(name, err))
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			m[name] = Sum{}
		}
		return ctx.Err()
	})
	files := slices.Sorted(maps.Keys(m))
	for i, name := range files {
		if o.Progress != nil {
			o.Progress(i, len(files), name)
		}
		info, err := regular(tree, name)
		if errors.Is(err, fs.ErrNotExist) || err == nil && os.SameFile(info, o.Except) {
			delete(m, name)
			continue
		}
		if err == nil {
			m[name], err = hash(ctx, tree, name, info)
		}
		if ctx.Err() != nil {
			break
		} else if err != nil {
			failures = append(failures, about(name, err))
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return m, errors.Join(failures...)
}

// regular describes a regular file that is reached through no link.
func regular(tree fs.FS, name string) (info fs.FileInfo, err error) {
	at := "."
	for step := range strings.SplitSeq(name, "/") {
		if info != nil && !info.IsDir() {
			return nil, fs.ErrNotExist
		}
		at = path.Join(at, step)
		if info, err = fs.Lstat(tree, at); err != nil {
			return nil, err
		} else if info.Mode()&fs.ModeSymlink != 0 {
			return nil, errLink
		}
	}
	if !info.Mode().IsRegular() {
		return nil, errSpecial
	}
	return info, nil
}

func hash(ctx context.Context, tree fs.FS, name string, before fs.FileInfo) (Sum, error) {
	f, err := tree.Open(name)
	if err != nil {
		return Sum{}, err
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { f.Close() })()
	h := sha256.New()
	n, err := io.Copy(h, io.LimitReader(f, before.Size()+1))
	if err != nil {
		return Sum{}, err
	}
	after, err := fs.Lstat(tree, name)
	if err != nil || !os.SameFile(before, after) || n != before.Size() || n != after.Size() || !after.ModTime().Equal(before.ModTime()) {
		return Sum{}, errChanged
	}
	return Sum(h.Sum(nil)), nil
}

func about(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", names.Printable(name), err)
}
