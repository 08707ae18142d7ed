// Build cooks a folder into a pak with a built-in profile. It is the least program that
// does, so that compiling it for another processor is quick.
package main

import (
	"context"
	"log"
	"os"

	"github.com/quarry/quarry/cook"
	"github.com/quarry/quarry/profile"
)

func main() {
	p, _ := profile.Builtin(os.Args[3])
	if _, err := cook.Build(context.Background(), os.Args[2], os.Args[1:2], cook.Options{Profile: &p}); err != nil {
		log.Fatal(err)
	}
}
