package data_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/data"
)

func Example() {
	files := fstest.MapFS{"prices.csv": {Data: []byte("sword,40")}}
	project := loaders.Project{FS: files, Loaders: loaders.Set{data.Loader}}
	drafts, _, err := project.Load("prices.csv")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", asset.DataType.Record(drafts[0]).Bytes.In(drafts[0].Parts))
	// Output: sword,40
}
