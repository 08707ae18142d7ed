package calibrate

import (
	"context"
	"crypto/rand"
	"os"
	"time"
)

// readRate writes a file, has the OS forget it, and returns the bits a second at which it comes back.
func readRate(ctx context.Context, folder string) (int64, error) {
	const piece, most, longest = 1 << 20, 128 << 20, time.Second
	f, err := os.CreateTemp(folder, ".quarry-*.tmp")
	if err != nil {
		return 0, err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if err := uncache(f); err != nil { // on some systems it affects only what is yet to be written
		return 0, err
	}
	data, size := make([]byte, piece), int64(0)
	for start := time.Now(); size < most && (size == 0 || time.Since(start) < longest); size += piece {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		rand.Read(data) // which no file system can compress or share
		if _, err := f.Write(data); err != nil {
			return 0, err
		}
	}
	if err := uncache(f); err != nil {
		return 0, err
	}
	start, read := time.Now(), int64(0)
	for ; read < size && (read == 0 || time.Since(start) < longest); read += piece {
		if _, err := f.ReadAt(data, read); err != nil {
			return 0, err
		}
	}
	return int64(8 * float64(read) / max(time.Since(start), time.Microsecond).Seconds()), nil
}
