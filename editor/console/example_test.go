package console_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/editor/console"
)

func Example() {
	d, err := db.Open(db.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	greet := console.Command{
		Name: "greet", Usage: "NAME", Help: "Say hello.",
		Run: func(_ context.Context, w io.Writer, args []string) error {
			_, err := fmt.Fprintln(w, "hello,", args[0])
			return err
		},
	}
	c := console.New(d, console.Options{Commands: []console.Command{greet}})
	defer c.Close()

	for _, line := range []string{"cache size 64MiB", `greet "old friend"`, "greet"} {
		if err := c.Exec(context.Background(), os.Stdout, line); err != nil {
			fmt.Println(err)
		}
		d.Update()
	}
	completed, _ := c.Complete("help gr")
	fmt.Println(completed)
	// Output:
	// cache size 64.0 MiB, with 0 B in memory
	// hello, old friend
	// usage: greet NAME
	// help greet
}
