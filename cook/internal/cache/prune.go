package cache

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Size is how much a folder holds.
type Size struct {
	Entries int
	Bytes   int64 // on disk, taking a block to be 4 KiB
}

func footprint(size int64) int64 {
	const block = 4 << 10
	return (size + block - 1) / block * block
}

// The tally is a list of 64-bit amounts that writers append. Its sum estimates the
// folder's size, so that a build need not visit every file to keep the limit.
const (
	amountSize = 8
	longTally  = 1 << 20
)

func amount(bytes int64) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(bytes)) }

func (f *Folder) count(bytes int64) error {
	_, err := f.tally.Write(amount(bytes))
	return err
}

// Trim keeps the folder within a limit, cheaply if it seems to be so already.
func (f *Folder) Trim(limit int64) error {
	if f == nil {
		return nil
	}
	var tally []byte
	if file := f.open(f.tallyPath()); file != nil {
		tally, _ = io.ReadAll(io.LimitReader(file, longTally))
		file.Close()
	}
	var sum int64
	for i := 0; i+amountSize <= len(tally); i += amountSize {
		sum += int64(binary.LittleEndian.Uint64(tally[i:]))
	}
	if sum >= 0 && sum <= limit && len(tally) < longTally && len(tally)%amountSize == 0 {
		return nil
	}
	_, _, err := f.prune(limit, limit-limit/5) // the slack spares the next builds a visit
	return err
}

// Prune removes the values that have gone unused for longest, until at most limit bytes
// are left. It touches no file that is not the cache's.
func (f *Folder) Prune(limit int64) (left, removed Size, err error) { return f.prune(limit, limit) }

func (f *Folder) prune(limit, target int64) (left, removed Size, err error) {
	values, left, err := f.list()
	if err != nil {
		return left, removed, err
	}
	f.sweep()
	if left.Bytes <= limit {
		target = limit
	}
	slices.SortFunc(values, func(a, b stored) int { return a.used.Compare(b.used) })
	for _, v := range values {
		if left.Bytes <= target {
			break
		}
		if failure := os.Remove(v.path); failure != nil && !errors.Is(failure, fs.ErrNotExist) {
			err = cmp.Or(err, failure)
			continue
		}
		left, removed = Size{left.Entries - 1, left.Bytes - v.bytes}, Size{removed.Entries + 1, removed.Bytes + v.bytes}
	}
	// Other writers have the tally open, so it has to stay the same file.
	if info, absent := os.Lstat(f.tallyPath()); f.isPlain(f.path) && (absent != nil || info.Mode().IsRegular()) {
		_ = os.WriteFile(f.tallyPath(), amount(left.Bytes), 0o666) // if this fails, the next Trim counts again
	}
	return left, removed, err
}

// Size visits every value.
func (f *Folder) Size() (Size, error) {
	_, size, err := f.list()
	return size, err
}

type stored struct {
	path  string
	bytes int64
	used  time.Time
}

func (f *Folder) list() (values []stored, total Size, err error) {
	err = filepath.WalkDir(f.path, func(path string, e fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		if key, _ := hex.DecodeString(e.Name()); len(key) != len(Key{}) || f.file(Key(key)) != path {
			return nil
		}
		if info, err := e.Info(); err == nil {
			// A file that a power cut has emptied must count too, or it would never go.
			v := stored{path, footprint(max(info.Size(), 1)), info.ModTime()}
			values, total = append(values, v), Size{total.Entries + 1, total.Bytes + v.bytes}
		}
		return nil
	})
	return values, total, err
}
