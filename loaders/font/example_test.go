package font_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"golang.org/x/image/font/gofont/gobolditalic"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/font"
)

func Example() {
	files := fstest.MapFS{"title.ttf": {Data: gobolditalic.TTF}}
	project := loaders.Project{FS: files, Loaders: loaders.Set{font.Loader}}
	drafts, _, err := project.Load("title.ttf")
	if err != nil {
		log.Fatal(err)
	}
	face, tables := asset.FontType.Record(drafts[0]), drafts[0].Tables
	fmt.Printf("%s, %s\n", face.Family.Text(tables), face.Style.Text(tables))
	// Output: Go, Bold Italic
}
