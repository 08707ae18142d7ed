package cli

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/internal/export"
	"github.com/quarry/quarry/scenegraph/text"
	"github.com/quarry/quarry/simd"
)

// A format is one kind of file that export writes.
type format struct {
	types []string
	write func(w io.Writer, d *db.DB, loaded handle.Handle) error
}

// formats has them by extension.
var formats = map[string]format{
	".obj":       {[]string{asset.SceneType.Name(), asset.MeshType.Name()}, writeOBJ},
	".png":       {[]string{asset.TextureType.Name()}, writeImage(export.PNG)},
	".pfm":       {[]string{asset.TextureType.Name()}, writeImage(export.PFM)},
	".wav":       {[]string{asset.AudioType.Name()}, writeWAV},
	".scene":     {[]string{asset.SceneType.Name()}, writeScene},
	".prefab":    {[]string{asset.SceneType.Name()}, writeScene},
	".material":  {[]string{asset.MaterialType.Name()}, writeText},
	".animgraph": {[]string{asset.AnimationGraphType.Name()}, writeText},
	".collider":  {[]string{asset.ColliderType.Name()}, writeText},
	".physmat":   {[]string{asset.PhysicsMaterialType.Name()}, writeText},
}

func formatAdvice(typeName string) string {
	fitting := slices.DeleteFunc(slices.Sorted(maps.Keys(formats)), func(extension string) bool {
		return !slices.Contains(formats[extension].types, typeName)
	})
	if len(fitting) == 0 {
		return "no format takes that type"
	}
	return "use " + strings.Join(fitting, " or ")
}

func writeImage(encode func(io.Writer, *asset.Texture, []byte) error) func(io.Writer, *db.DB, handle.Handle) error {
	return func(w io.Writer, d *db.DB, h handle.Handle) error {
		return encode(w, db.Get(d, asset.TextureType, h), d.Parts(h)[0])
	}
}

func writeWAV(w io.Writer, d *db.DB, h handle.Handle) error {
	sound := db.Get(d, asset.AudioType, h)
	return export.WAV(w, sound, d.Part(h, sound.Data))
}

func writeText(w io.Writer, d *db.DB, h handle.Handle) error {
	draft, err := d.Draft(h)
	if err != nil {
		return err
	}
	return text.Write(w, draft, text.WriteOptions{})
}

func writeScene(w io.Writer, d *db.DB, h handle.Handle) error {
	root, err := d.Scene().Spawn(d.Scene().Root(), h)
	if err != nil {
		return err
	}
	return d.WriteText(w, root, text.WriteOptions{})
}

func writeOBJ(w io.Writer, d *db.DB, h handle.Handle) error {
	root, err := place(d, h)
	if err != nil {
		return err
	}
	g, out, unpacked := d.Scene(), export.NewOBJ(w), map[handle.Handle]*asset.MeshData{}
	g.Update() // not the database's, which would pose the nodes that clips drive
	for node := range g.Walk(root) {
		for child := range g.Children(node) {
			instance := db.Get(d, asset.MeshInstanceType, child)
			if instance == nil {
				continue
			}
			if unpacked[instance.Mesh] == nil {
				if unpacked[instance.Mesh], err = unpack(d, instance.Mesh); err != nil {
					return err
				}
			}
			if err := out.Add(unpacked[instance.Mesh], g.World(node)); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// place puts a scene or a mesh at the origin, and returns the node above it.
func place(d *db.DB, h handle.Handle) (handle.Handle, error) {
	g := d.Scene()
	if g.Type(h) == asset.SceneType.ID() {
		return g.Spawn(g.Root(), h)
	}
	node, err := g.Create(g.Root(), "", simd.Identity())
	if err == nil {
		_, err = g.Attach(node, h)
	}
	return node, err
}

func unpack(d *db.DB, mesh handle.Handle) (*asset.MeshData, error) {
	draft, err := d.Draft(mesh)
	if err != nil {
		return nil, err
	}
	return asset.ReadMesh(draft)
}
