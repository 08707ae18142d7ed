package cook

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/cook/internal/cache"
)

// DefaultCacheLimit is the default of [Options.CacheLimit].
const DefaultCacheLimit int64 = 10 << 30

// UserCache returns the folder that the quarry command uses as [Options.Cache]:
// $QUARRY_CACHE, or else "quarry" in the user's cache folder.
func UserCache() (string, error) {
	if folder := os.Getenv("QUARRY_CACHE"); folder != "" {
		return filepath.Abs(folder)
	}
	folder, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder, since %w: set QUARRY_CACHE", err)
	}
	return filepath.Join(folder, "quarry"), nil
}

// CacheSize is an amount of a cache's files.
type CacheSize struct {
	Entries int   // a source has one or more
	Bytes   int64 // roughly as they take up the disk
}

var errNoCache = errors.New("the name of the cache folder is empty")

// MeasureCache returns what the cache in a folder holds, by visiting every entry.
// A folder that does not exist holds nothing.
func MeasureCache(folder string) (CacheSize, error) {
	if folder == "" {
		return CacheSize{}, errNoCache
	}
	size, err := cache.Open(folder).Size()
	return CacheSize(size), err
}

// PruneCache removes what has gone unused for longest, until at most limit bytes are left.
// It removes no file that is not the cache's, and builds may be running.
func PruneCache(folder string, limit int64) (left, removed CacheSize, err error) {
	if folder == "" {
		return left, removed, errNoCache
	}
	kept, gone, err := cache.Open(folder).Prune(limit)
	return CacheSize(kept), CacheSize(gone), err
}
