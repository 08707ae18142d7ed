package cli

import (
	"errors"
	"io/fs"
	"os"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/atomicfile"
)

// A textFile is one that may have come with some sources.
type textFile struct {
	path string   // as the user knows it
	root *os.Root // which no link leads it out of; or nil, if it may be anywhere
	name string   // under the root
}

func (f textFile) stat() (fs.FileInfo, error) {
	if f.root == nil {
		return os.Stat(f.path)
	}
	return f.root.Stat(f.name)
}

// read refuses a pipe or a device, and a size past the limit.
func (f textFile) read() (text []byte, err error) {
	info, err := f.stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	} else if err == nil {
		err = asset.Limits{}.CheckBytes(info.Size())
	}
	if err != nil {
		return nil, about(f.path, err)
	}
	if f.root == nil {
		text, err = os.ReadFile(f.path)
	} else {
		text, err = f.root.ReadFile(f.name)
	}
	if err != nil {
		return nil, about(f.path, err)
	}
	return text, nil
}

// write replaces the file whole or not at all.
func (f textFile) write(text []byte) error {
	if f.root == nil {
		return writeWhole(f.path, text)
	}
	return atomicfile.WriteIn(f.root, f.name, fillWith(text))
}

// writeWhole replaces a file whole or not at all.
func writeWhole(file string, content []byte) error { return atomicfile.Write(file, fillWith(content)) }

func fillWith(content []byte) func(*os.File) error {
	return func(f *os.File) error {
		_, err := f.Write(content)
		return err
	}
}
