package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/scenegraph"
)

// HeightMap is the record, which has the same bytes in a pak and in memory.
type HeightMap struct {
	asset.Base
	Columns, Rows uint16
	Heights       asset.Part // float32s, row by row
}

var (
	registry      = asset.NewRegistry()
	heightMapType = asset.MustRegister(registry, asset.Spec[HeightMap]{
		Name:  "HeightMap",
		Under: []string{"Transform"},
		// No record reaches the game without passing this, whichever pak it is from.
		Check: func(m *HeightMap, shape asset.Shape) error {
			return shape.CheckPart("heights", m.Heights, 4*int64(m.Columns)*int64(m.Rows))
		},
	})
)

// loader reads a text with a line of numbers for each row.
var loader = &loaders.Loader{Name: "height map", Version: 1, Extensions: []string{".heights"}, Load: load}

func load(src *loaders.Source) ([]*asset.Draft, error) {
	draft, m := heightMapType.New()
	var heights []float32
	for i, line := range strings.Split(strings.TrimRight(string(src.Data), " \r\n"), "\n") {
		words := strings.Fields(line)
		if i == 0 {
			m.Columns = uint16(len(words))
		}
		if len(words) != int(m.Columns) || len(words) == 0 {
			return nil, &loaders.Error{Line: i + 1, Err: fmt.Errorf("a row of %d heights does not fit the map", len(words))}
		}
		for _, word := range words {
			height, err := strconv.ParseFloat(word, 32)
			if err != nil {
				return nil, &loaders.Error{Line: i + 1, Err: fmt.Errorf("%q is not a height", word)}
			}
			heights = append(heights, float32(height))
		}
		m.Rows++
	}
	m.Heights = asset.AddItems(draft, heights)
	return []*asset.Draft{draft.As(src.Dep)}, nil
}

// The graph asks a rule about each edge that an edit, a spawn or a reload makes.
var groundRule = scenegraph.NewRule("ground", func(g *scenegraph.Graph, e scenegraph.Edge) error {
	if e.ChildType == heightMapType.ID() {
		for sibling := range g.Children(e.Parent) {
			if sibling != e.Child && g.Type(sibling) == e.ChildType {
				return errors.New("a node can have only one height map")
			}
		}
	}
	return nil
})
