package stock

import (
	"crypto/rand"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// A spool keeps data in one temporary file, which ends with the process. Its room is dealt
// out in powers of two, so what is freed fits the next version of the same asset.
type spool struct {
	mu   sync.Mutex
	file *os.File
	end  int64
	free [64][]int64 // offsets, by the logarithm of their room
}

var temporary spool

// A stretch is data in a spool, and has its room for as long as it is reachable.
type stretch struct {
	file   *os.File
	offset int64
}

func (s *stretch) ReadAt(dst []byte, offset int64) (int, error) {
	defer runtime.KeepAlive(s)
	return s.file.ReadAt(dst, s.offset+offset)
}

func (s *spool) keep(data []byte) (*stretch, error) {
	class := bits.Len(uint(len(data) - 1))
	kept, err := s.reserve(class)
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(kept, func(offset int64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.free[class] = append(s.free[class], offset)
	}, kept.offset)
	_, err = kept.file.WriteAt(data, kept.offset)
	return kept, err
}

func (s *spool) reserve(class int) (_ *stretch, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		if s.file, err = nameless(); err != nil {
			return nil, err
		}
	}
	if last := len(s.free[class]) - 1; last >= 0 {
		offset := s.free[class][last]
		s.free[class] = s.free[class][:last]
		return &stretch{s.file, offset}, nil
	}
	s.end += 1 << class
	return &stretch{s.file, s.end - 1<<class}, nil
}

// nameless returns a new file that is gone once it is closed, or the process is killed.
func nameless() (*os.File, error) {
	path, flags := filepath.Join(os.TempDir(), "quarry-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL
	if runtime.GOOS == "windows" {
		const deleteOnClose = 0x04000000
		return os.OpenFile(path, flags|deleteOnClose, 0o600)
	}
	defer os.Remove(path)
	return os.OpenFile(path, flags, 0o600)
}
