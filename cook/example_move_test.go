package cook_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/quarry/quarry/cook"
)

// scripted returns a project in which a scene uses one of two scripts.
func scripted() (root string) {
	root, _ = os.MkdirTemp("", "quarry-example")
	for name, text := range map[string]string{"quarry.project": "", "hall.scene": `(scene (script "door.lua"))`, "door.lua": "", "old.lua": ""} {
		_ = os.WriteFile(filepath.Join(root, name), []byte(text), 0o666)
	}
	return root
}

func ExampleMove() {
	root := scripted()
	defer os.RemoveAll(root)

	r, err := cook.Move(context.Background(), filepath.Join(root, "door.lua"), filepath.Join(root, "gate.lua"), cook.MoveOptions{})
	fmt.Println(r.Pinned, r.Rewritten, err)
	// Output: [gate.lua.meta] [hall.scene] <nil>
}

func ExampleScan() {
	root := scripted()
	defer os.RemoveAll(root)

	found, _ := cook.Scan(context.Background(), root, nil, cook.Options{})
	for _, s := range found.Sources {
		fmt.Println(s.Name, s.Type, s.Unused)
	}
	// Output:
	// door.lua Script false
	// hall.scene Scene false
	// old.lua Script true
}
