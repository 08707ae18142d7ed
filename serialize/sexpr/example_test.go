package sexpr_test

import (
	"fmt"
	"os"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

func ExampleReader() {
	const file = `(Profile (max-side 2048) (format BC7) (skip "drafts\new") (skip "old") (mipmpas))`
	settings := sexpr.NewKeywords("max-side", "format", "mipmaps", "skip...")
	formats := sexpr.NewKeywords("bc1", "bc7")

	r := sexpr.NewReader("low.profile", []byte(file), asset.Limits{})
	for range r.Forms(sexpr.NewKeywords("profile")) {
		for keyword := range r.Forms(settings) {
			switch keyword {
			case "max-side":
				fmt.Println(r.Int(1, 16384))
			case "format":
				fmt.Println(formats.Word(r.Choice(formats)))
			case "mipmaps":
				fmt.Println(r.Bool())
			case "skip":
				fmt.Println(r.Text())
			}
		}
	}
	fmt.Println(r.Err())
	// Output:
	// 2048
	// bc7
	// drafts\new
	// old
	// low.profile:1:73: unknown keyword "mipmpas" in (profile): did you mean "mipmaps"?
}

func ExampleWriter() {
	w := sexpr.NewWriter(os.Stdout, nil)
	w.Open("meta")
	w.Open("scale")
	w.Floats(0.1, 1e-9)
	w.Close()
	w.Close()
	if err := w.Flush(); err != nil {
		fmt.Println(err)
	}
	// Output:
	// (meta
	//   (scale 0.1 1e-9)
	// )
}

func ExampleFormat() {
	out, _ := sexpr.Format("low.profile", []byte("(PROFILE (Budget 64MiB)\t(scale +.50)) ; half size\r\n"), nil)
	fmt.Print(string(out))
	// Output:
	// (profile
	//   (budget 64MiB)
	//   (scale 0.5) ; half size
	// )
}
