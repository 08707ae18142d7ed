//go:build !js

package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/serialize/pak"
)

const large = 1 << 20

// writeYard writes a scene that has two rocks, and needs a large file.
func writeYard(t *testing.T, path, more string, age time.Duration) {
	drafts := dbtest.Text(t, "yard.scene", `(scene (transform "a" (mesh "rock.glb")) (transform "b" (position 5 0 0) (mesh "rock.glb"))`+more+`)`)
	drafts[0].Deps = append(drafts[0].Deps, asset.Named("large.bin"))
	drafts = append(drafts, dbtest.Mesh(t, "rock.glb"), dbtest.Data("large.bin", dbtest.Bytes(1, large)))
	require.NoError(t, pak.WriteFile(path, pak.Raw, drafts...))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
}

func TestInChromium(t *testing.T) {
	if testing.Short() {
		t.Skip("building for wasm is too slow for -short")
	}
	chromium, folder := testenv.Tool(t, "chromium"), t.TempDir()
	yard := filepath.Join(folder, "yard.pak")
	writeYard(t, yard, "", 1000*time.Hour) // so old that a browser trusts its copy
	files, err := site(".", filepath.Join(folder, "game.wasm"), yard)
	require.NoError(t, err)
	held := make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var first, last int
		if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); err == nil && last-first > large/2 {
			<-held
		}
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	defer release()

	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	defer stop()
	ctx, quit := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	defer quit()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	visit := func(scene string) {
		require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(server.URL+"/?scene="+scene)))
	}
	ask := func(script string) string {
		answer, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+script+")"))
		require.NoError(t, err)
		return answer
	}
	await := func(pattern string) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			status := ask(`document.getElementById("status").textContent`)
			if regexp.MustCompile(pattern).MatchString(status) {
				return
			}
			require.True(t, time.Now().Before(deadline), "the page says %q, and not %q", status, pattern)
		}
	}
	const painted = `document.getElementById("view").getContext("2d").getImageData(0, 0, 960, 600).data.some(byte => byte)`

	visit("yard.scene")
	await(`^frame \d\d+: 2 draws, 1 loading`) // frames go on while the server keeps the large file back
	release()
	budget := map[string]string{"1": "128.0 MiB", "2": "256.0 MiB", "4": "512.0 MiB", "8": "1.0 GiB"}[ask("Math.min(navigator.deviceMemory, 8)")]
	await(fmt.Sprintf(`: 2 draws, 0 loading, 0 failed, within %s$`, budget))
	require.Equal(t, "true", ask(painted))

	writeYard(t, yard, `(transform "c" (mesh "rock.glb"))`, 500*time.Hour)
	visit("yard.scene")
	await(`: 3 draws, 0 loading, 0 failed`)
	visit("%3Cb%3Egone")
	await(`<b>gone.*not in any mounted pak`)
}
