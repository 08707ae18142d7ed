package cli

import (
	"errors"
	"os"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/atomicfile"
)

// readText returns a file that may have come with some sources. So it refuses a pipe or a
// device, and a size past the limit.
func readText(file string) ([]byte, error) {
	info, err := os.Stat(file)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	} else if err == nil {
		err = asset.Limits{}.CheckBytes(info.Size())
	}
	if err != nil {
		return nil, about(file, err)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, about(file, err)
	}
	return text, nil
}

// writeWhole replaces a file whole or not at all.
func writeWhole(file string, content []byte) error {
	return atomicfile.Write(file, func(f *os.File) error {
		_, err := f.Write(content)
		return err
	})
}
