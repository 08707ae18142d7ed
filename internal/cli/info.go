package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/facts"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/pak"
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

// A typeSummary adds up the assets of one type. Data that they share counts once.
type typeSummary struct {
	Assets      int   `json:"assets"`
	Bytes       int64 `json:"bytes"`
	StoredBytes int64 `json:"stored_bytes"`
	GPUBytes    int64 `json:"gpu_bytes"`

	counted map[pak.Hash]bool
}

// add counts an asset, whose parts are in the first of the paks to have it.
func (t *typeSummary) add(info db.Info, paks []*pak.Reader) {
	t.Assets++
	for _, r := range paks {
		entry, ok := r.FindID(info.ID)
		if !ok {
			continue
		}
		for _, part := range entry.Parts() {
			if !t.counted[part.Hash] {
				t.counted[part.Hash], t.Bytes, t.StoredBytes = true, t.Bytes+part.Size, t.StoredBytes+part.Stored
			}
		}
		break
	}
	if info.GPUBytes > 0 {
		t.GPUBytes = t.Bytes
	}
}

func (c *infoCommand) summarize(d *db.DB) (*pakSummary, error) {
	var paks []*pak.Reader
	for _, path := range slices.Backward(c.paths()) {
		r, err := readIndex(path)
		if err != nil {
			return nil, err
		}
		paks = append(paks, r)
	}
	r := paks[0]
	base, _ := r.Base()
	s := &pakSummary{Pak: c.Pak, Bytes: r.Size(), Hash: r.Hash().String(), Base: base.Name, Types: map[string]*typeSummary{}, Scenes: []sceneTree{}}
	var err error
	if s.Main, err = c.mainAsset(); err != nil {
		return nil, err
	}
	for _, info := range d.List("", "") {
		if s.Types[info.Type] == nil {
			s.Types[info.Type] = &typeSummary{counted: map[pak.Hash]bool{}}
		}
		s.Types[info.Type].add(info, paks)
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
