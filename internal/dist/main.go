// Dist writes the release archives and their checksums; see docs/installing.md.
// Run it from the repository's root.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var systems = []string{"linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64", "darwin/amd64", "darwin/arm64"}

const checksums = "SHA256SUMS"

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	out := flag.String("o", "bin/dist", "the folder to write to")
	library := flag.Bool("lib", true, "put the C library in this machine's archive, which needs make and a C compiler")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: go run ./internal/dist [flags] [%s]...\n", strings.Join(systems, " | "))
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = systems
	}
	for _, system := range chosen {
		if !slices.Contains(systems, system) {
			log.Fatalf("there is no archive for %q: the systems are %s", system, strings.Join(systems, ", "))
		}
	}
	for _, system := range chosen {
		if err := publish(*out, system, *library && system == runtime.GOOS+"/"+runtime.GOARCH); err != nil {
			log.Fatalf("%s: %v", system, err)
		}
	}
}

// publish writes one system's archive into a folder, and brings the checksums up to date.
func publish(folder, system string, library bool) error {
	r, err := newRelease(system, library)
	if err != nil {
		return err
	}
	extension, write := ".tar.gz", r.writeTar
	if r.os == "windows" {
		extension, write = ".zip", r.writeZip
	}
	var archive bytes.Buffer
	if err := write(&archive); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	path := filepath.Join(folder, r.name()+extension)
	if err := os.WriteFile(path, archive.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Println(path)
	return writeChecksums(folder, r.version)
}

// writeChecksums lists all the archives of one version, so that systems can be made one by one.
func writeChecksums(folder, version string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var list bytes.Buffer
	for _, e := range entries {
		if e.Type().IsRegular() && strings.HasPrefix(e.Name(), "quarry_"+version+"_") {
			data, err := os.ReadFile(filepath.Join(folder, e.Name()))
			if err != nil {
				return err
			}
			fmt.Fprintf(&list, "%x  %s\n", sha256.Sum256(data), e.Name())
		}
	}
	return os.WriteFile(filepath.Join(folder, checksums), list.Bytes(), 0o666)
}
