//go:build !js

// Web shows a pak's scene in a browser. The program for the page is game.go, and
// this one builds that and serves it.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage, from the repository's root: go run ./examples/web PAK SCENE")
	}
	handler, err := site("./examples/web", "bin/game.wasm", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/?scene=%s\n", listener.Addr(), url.QueryEscape(os.Args[2]))
	log.Fatal(http.Serve(listener, handler))
}

// site builds the example in a folder to the file wasm, and serves the page's four files.
// Any static server that answers range requests would do as well.
func site(folder, wasm, pak string) (http.Handler, error) {
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", wasm, folder)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	files := http.NewServeMux()
	for address, path := range map[string]string{
		"/{$}":          filepath.Join(folder, "index.html"),
		"/wasm_exec.js": filepath.Join(strings.TrimSpace(string(goroot)), "lib/wasm/wasm_exec.js"),
		"/game.wasm":    wasm,
		"/game.pak":     pak,
	} {
		files.HandleFunc(address, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) })
	}
	return files, err
}
