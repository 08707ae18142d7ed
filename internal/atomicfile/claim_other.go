//go:build !unix || aix

package atomicfile

import "os"

// On Windows an open file can be neither removed nor renamed, which is claim enough.

func claim(*os.File) bool { return true }

func removeUnclaimed(path string) { os.Remove(path) }

func rename(f *os.File, path string) error {
	if err := f.Close(); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
