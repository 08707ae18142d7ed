package loaders_test

import (
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// A loader for playlists, which name one file on each line.
func ExampleLoader() {
	playlists := &loaders.Loader{
		Name: "playlist", Version: 1, Extensions: []string{".m3u"},
		Load: func(src *loaders.Source) ([]*asset.Draft, error) {
			d, record := asset.DataType.New()
			record.Bytes = d.AddPart(src.Data)
			for line := range strings.Lines(string(src.Data)) {
				song, err := src.Locate(strings.TrimSpace(line))
				if err != nil {
					src.Warnf("%v", err)
				}
				d.AddDep(song)
			}
			return []*asset.Draft{d.As(src.Dep)}, nil
		},
	}
	project := loaders.Project{Root: "game", Loaders: loaders.Set{playlists}, FS: fstest.MapFS{
		"music/menu.m3u":  {Data: []byte("theme.ogg\nlost.ogg\n")},
		"music/Theme.ogg": {},
	}}
	drafts, warnings, err := project.Load("music/menu.m3u")
	fmt.Println(drafts[0].Deps, err)
	fmt.Println(warnings[0])
	// Output:
	// [music/Theme.ogg] <nil>
	// music/menu.m3u: music/lost.ogg does not exist under the project root game
}

func ExampleLabels() {
	fmt.Println(loaders.Labels("mesh", []string{"Top", "Top", "Top.2", ""}))
	// Output: [mesh/Top mesh/Top.3 mesh/Top.2 mesh/unnamed]
}
