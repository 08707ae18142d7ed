package texts_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quarry/quarry/internal/texts"
)

func TestLocate(t *testing.T) {
	data := []byte("(a ; \"Sword\"\n  (é \"sword\") (b \"Sword\" \"A\\b.glb#mesh/Top\"))")
	for literal, want := range map[string][2]int{
		"Sword": {2, 18}, "SWORD": {2, 6}, "a/B.glb#mesh/Top": {2, 26}, "a/b.glb#mesh/top": {}, "a": {},
	} {
		line, column := texts.Locate(data, literal)
		assert.Equal(t, want, [2]int{line, column}, literal)
	}
}

func ExampleLocate() {
	fmt.Println(texts.Locate([]byte("(scene\n  (script \"Scripts\\Door.lua\"))"), "scripts/door.lua"))
	// Output: 2 11
}

func ExampleKeepComments() {
	previous := "(meta\n  (scale 1) ; the artist works in metres\n)\n"
	out, _ := texts.KeepComments([]byte("(meta\n  (linear)\n  (scale 2)\n)\n"), []byte(previous), nil)
	fmt.Print(string(out))
	// Output:
	// (meta
	//   (linear)
	//   (scale 2) ; the artist works in metres
	// )
}
