package stock

import (
	"bytes"
	"crypto/rand"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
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

// A stretch is data that moves from memory to a spool, and has its room for as long as it is reachable.
type stretch struct {
	data   atomic.Pointer[bytes.Reader] // nil once it has moved
	file   *os.File
	offset int64
}

func (s *stretch) ReadAt(dst []byte, offset int64) (int, error) {
	if data := s.data.Load(); data != nil {
		return data.ReadAt(dst, offset)
	}
	defer runtime.KeepAlive(s)
	return s.file.ReadAt(dst, s.offset+offset)
}

// keep takes over data. It is written a moment later, since somebody is waiting for it now.
// If that fails, it stays in memory.
func (s *spool) keep(data []byte) *stretch {
	const moment = 200 * time.Millisecond
	kept := new(stretch)
	kept.data.Store(bytes.NewReader(data))
	time.AfterFunc(moment, func() {
		if s.reserve(kept, bits.Len(uint(len(data)-1))) != nil {
			return
		}
		if _, err := kept.file.WriteAt(data, kept.offset); err == nil {
			kept.data.Store(nil)
		}
	})
	return kept
}

func (s *spool) reserve(kept *stretch, class int) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		if s.file, err = nameless(); err != nil {
			return err
		}
	}
	if last := len(s.free[class]) - 1; last >= 0 {
		kept.offset, s.free[class] = s.free[class][last], s.free[class][:last]
	} else {
		kept.offset, s.end = s.end, s.end+1<<class
	}
	kept.file = s.file
	runtime.AddCleanup(kept, func(offset int64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.free[class] = append(s.free[class], offset)
	}, kept.offset)
	return nil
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
