package document

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/wiring"
)

// A File is any source, edited as its bytes.
type File struct {
	saved   wiring.SourceFile
	before  []byte // as of the last End
	data    []byte
	own     bool // whether nothing else has seen data, so that it may be written in place
	project Project
}

// A Splice replaces some bytes. In a change that has several, none alters the length.
type Splice struct {
	Offset        int
	Before, After []byte
}

// Bytes returns the contents, which never change afterwards.
func (f *File) Bytes() []byte {
	f.own = false
	return f.data
}

// SetBytes replaces the contents with a copy of data.
func (f *File) SetBytes(data []byte) { f.data, f.own = slices.Clone(data), true }

// Write overwrites some of the contents.
func (f *File) Write(offset int, data []byte) error {
	if offset < 0 || offset > len(f.data)-len(data) {
		return fmt.Errorf("%d bytes at %d are not within its %d", len(data), offset, len(f.data))
	}
	if !f.own {
		f.SetBytes(f.data)
	}
	copy(f.data[offset:], data)
	return nil
}

// Draft returns the file's main asset, as its loader reads it.
func (f *File) Draft() (*asset.Draft, error) {
	drafts, _, err := f.project.Read(f.files())
	if err != nil {
		return nil, err
	}
	return drafts[0], nil
}

// Change alters the asset of one of Quarry's text files, and as little of the text as it can.
func (f *File) Change(change func(*asset.Draft)) error {
	before, err := f.Draft()
	if err != nil {
		return err
	}
	after := cloneDraft(before)
	change(after)
	data, err := reviseAsset(f.files(), before, after, f.project)
	if err == nil {
		f.data, f.own = data, false
	}
	return err
}

func (f *File) files() Files { return Files{{Path: f.saved.Path, Data: f.Bytes()}} }

// Base is [Document]'s, as are the methods that follow.
func (f *File) Base() Base { return Base{Files: Files{f.saved}} }

// Divergent compares the bytes.
func (f *File) Divergent() bool { return !bytes.Equal(f.data, f.saved.Data) }

// Unsaved returns the bytes that differ from the saved ones.
func (f *File) Unsaved() Change { return difference(f.saved.Data, f.data) }

// Sketch returns the bytes.
func (f *File) Sketch() (Files, error) { return f.files(), nil }

// Final returns the bytes.
func (f *File) Final() (Files, error) { return f.files(), nil }

// Saved makes the bytes the saved ones.
func (f *File) Saved(files Files) { f.saved = files[0] }

// Rename changes the path.
func (f *File) Rename(path string) { f.saved.Path = path }

// End returns the bytes that have changed.
func (f *File) End() Change {
	c := difference(f.before, f.data)
	f.before = f.Bytes()
	return c
}

// Apply makes the splices.
func (f *File) Apply(c Change) {
	f.data, f.own = spliced(f.data, c), false
	f.before = f.data
}

// Join compares the first state with the last, so that bytes which changed often count once.
func (f *File) Join(first, second Change) Change {
	return difference(spliced(spliced(f.data, second.Inverse()), first.Inverse()), f.data)
}

func spliced(data []byte, c Change) []byte {
	data = slices.Clone(data)
	for _, s := range c.Splices {
		data = slices.Replace(data, s.Offset, s.Offset+len(s.Before), s.After...)
	}
	return data
}

func difference(before, after []byte) (c Change) {
	add := func(offset int, before, after []byte) {
		c.Splices = append(c.Splices, Splice{offset, bytes.Clone(before), bytes.Clone(after)})
	}
	at := sharedPrefix(before, after)
	if len(before) != len(after) {
		before, after = before[at:], after[at:]
		for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
			before, after = before[:len(before)-1], after[:len(after)-1]
		}
		add(at, before, after)
		return c
	}
	const gap = 32 // fewer equal bytes are cheaper to keep twice than a splice is
	for at < len(before) {
		end, same := at, 0
		for same < gap && end+same < len(before) {
			end += same + 1
			same = sharedPrefix(before[end:], after[end:])
		}
		add(at, before[at:end], after[at:end])
		at = end + same
	}
	return c
}

func sharedPrefix(a, b []byte) (n int) {
	const stride = 256
	limit := min(len(a), len(b))
	for n+stride <= limit && a[n] == b[n] && bytes.Equal(a[n:n+stride], b[n:n+stride]) {
		n += stride
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}
