package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/facts"
	"github.com/quarry/quarry/internal/names"
)

type infoCommand struct {
	pakFlags
	Asset string `arg:"" optional:"" help:"A name or a UUID. Without one, the pak is shown."`
}

func (*infoCommand) Help() string {
	return `For each level of detail it also shows what the asset or the scene costs: triangles, memory, download, and shader and collider scores. Examples:

	quarry info level.pak
	quarry info game.pak "models/table.glb#mesh/Top"`
}

func (c *infoCommand) Run(in *invocation) error {
	d, err := c.mount(in)
	if err != nil {
		return err
	}
	defer d.Close()
	if c.Asset == "" {
		summary, err := c.summarize(d)
		if err != nil {
			return err
		}
		return in.print(summary, summary.write)
	}
	h, err := find(d, c.Asset)
	if err != nil {
		return err
	}
	description, err := describe(d, h)
	if err != nil {
		return err
	}
	return in.print(description, description.write)
}

// A pakSummary is what info says of a pak.
type pakSummary struct {
	Pak    string                  `json:"pak"`
	Bytes  int64                   `json:"bytes"`
	Hash   string                  `json:"hash"`
	Base   string                  `json:"base,omitempty"`
	Main   string                  `json:"main,omitempty"`
	Assets int                     `json:"assets"`
	Types  map[string]*typeSummary `json:"types"`
	Scenes []sceneTree             `json:"scenes"`
}

// A typeSummary adds up the assets of one type. Data that they share counts for each.
type typeSummary struct {
	Assets      int   `json:"assets"`
	Bytes       int64 `json:"bytes"`
	StoredBytes int64 `json:"stored_bytes"`
	GPUBytes    int64 `json:"gpu_bytes"`
}

func (c *infoCommand) summarize(d *db.DB) (*pakSummary, error) {
	r, err := readIndex(c.Pak)
	if err != nil {
		return nil, err
	}
	base, _ := r.Base()
	s := &pakSummary{Pak: c.Pak, Bytes: r.Size(), Hash: r.Hash().String(), Base: base.Name, Types: map[string]*typeSummary{}, Scenes: []sceneTree{}}
	if s.Main, err = c.mainAsset(); err != nil {
		return nil, err
	}
	for _, info := range d.List("", "") {
		t := cmp.Or(s.Types[info.Type], &typeSummary{})
		*t = typeSummary{t.Assets + 1, t.Bytes + info.Bytes, t.StoredBytes + info.DownloadBytes, t.GPUBytes + info.GPUBytes}
		s.Types[info.Type] = t
		s.Assets++
		if info.Type == asset.SceneType.Name() && (s.Main == "" || s.Main == info.Name) {
			tree, err := treeOf(d, info.Name)
			if err != nil {
				return nil, err
			}
			s.Scenes = append(s.Scenes, tree)
		}
	}
	return s, nil
}

func (s *pakSummary) write(w io.Writer) {
	facts.List{}.With("pak", s.Pak).With("size", size(s.Bytes)).With("hash", s.Hash).With("base", s.Base).With("main", s.Main).With("assets", s.Assets).Write(w)
	const row = "%-15s %7v %11s %11s %11s\n"
	fmt.Fprintf(w, "\n"+row, "type", "assets", "decoded", "stored", "GPU")
	for _, name := range slices.Sorted(maps.Keys(s.Types)) {
		t := s.Types[name]
		fmt.Fprintf(w, row, names.Printable(name), t.Assets, size(t.Bytes), size(t.StoredBytes), size(t.GPUBytes))
	}
	for _, scene := range s.Scenes {
		scene.write(w)
	}
}
