// Pack writes the add-on's zip to the path that it is given.
package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/blender"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: pack OUT.zip")
	}
	var archive bytes.Buffer
	if err := errors.Join(blender.WriteZip(&archive), os.MkdirAll(filepath.Dir(os.Args[1]), 0o777)); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], archive.Bytes(), 0o666); err != nil {
		log.Fatal(err)
	}
}
