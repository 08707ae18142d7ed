package blend

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/quarry/quarry/blender"
	"github.com/quarry/quarry/internal/blenderapp"
)

// An installation tells one Blender from what later takes its place.
type installation struct {
	path           string
	size, modified int64
}

var (
	versions    sync.Map // installation → func() string
	versionLine = regexp.MustCompile(`(?m)^Blender \d[^\r\n]*`)

	addonHash = sync.OnceValue(func() []byte {
		h := sha256.New()
		_ = blender.WriteZip(h) // a hash takes every write
		return h.Sum(nil)
	})
)

// tool names the versions of Blender and of the add-on.
func tool() string {
	path, err := blenderapp.Find()
	if err != nil {
		return "no Blender"
	}
	here := installation{path: path}
	if info, err := os.Stat(path); err == nil {
		here.size, here.modified = info.Size(), info.ModTime().UnixNano()
	}
	version, _ := versions.LoadOrStore(here, sync.OnceValue(func() string { return versionOf(here) }))
	return fmt.Sprintf("%s, add-on %.8x", version.(func() string)(), addonHash())
}

func versionOf(here installation) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := blenderapp.Command(ctx, here.path, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // loading reports why it does not run
	if line := versionLine.Find(out); line != nil {
		return string(line)
	}
	return fmt.Sprint(here)
}
