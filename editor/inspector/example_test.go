package inspector_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor/inspector"
)

func Example() {
	d, err := db.Open(db.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	page := inspector.New(d, inspector.Options{Title: "My game"})
	defer page.Close()
	if url, err := page.Listen(""); err == nil { // or mux.Handle("/debug/quarry", page)
		fmt.Println(strings.HasPrefix(url, "http://127.0.0.1:"))
	}
	for range 3 {
		d.Update()
		// Draw the frame.
		page.Update()
	}
	// Output: true
}
