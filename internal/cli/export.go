package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/atomicfile"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/texts"
)

type exportCommand struct {
	pakFlags
	Asset  string `arg:"" optional:"" help:"A name or a UUID. The default is the main asset of a pak built from one file."`
	Output string `short:"o" required:"" placeholder:"FILE" help:"The file to write. Its extension chooses the format."`
}

func (*exportCommand) Help() string {
	return `A scene or a mesh goes to .obj, a texture to .png or .pfm, and a sound to .wav. Scenes, materials and the like go to Quarry's text: .scene, .prefab, .material, .animgraph, .collider, .physmat. Examples:

	quarry export level.pak -o level.obj
	quarry export game.pak "models/table.glb#texture/Wood" -o wood.png`
}

type exportResult struct {
	Asset string `json:"asset"`
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
}

func (c *exportCommand) Run(in *invocation) error {
	extension := strings.ToLower(filepath.Ext(c.Output))
	if formats[extension].write == nil {
		known := strings.Join(slices.Sorted(maps.Keys(formats)), ", ")
		return usageError{about(c.Output, fmt.Errorf("the extension chooses the format, and must be one of %s", known))}
	}
	d, err := c.mount(in)
	if err != nil {
		return err
	}
	defer d.Close()
	info, err := c.choose(d)
	if err != nil {
		return err
	}
	if !slices.Contains(formats[extension].types, info.Type) {
		return fmt.Errorf("%s is a %s, which cannot be written as %s: %s",
			names.Printable(info.Name), names.Printable(info.Type), extension, formatAdvice(info.Type))
	}
	h, err := d.Load(in.ctx, info.ID.String())
	if err != nil {
		return err
	}
	out := &meter{ctx: in.ctx}
	err = atomicfile.Write(c.Output, func(f *os.File) error {
		out.to = f
		err := formats[extension].write(texts.Provisional{Writer: out}, d, h)
		if name := names.Printable(info.Name); err != nil && !strings.HasPrefix(err.Error(), name+": ") {
			return fmt.Errorf("%s: %w", name, err)
		}
		return err
	})
	if err != nil {
		return err
	}
	return in.print(exportResult{info.Name, c.Output, out.bytes}, func(w io.Writer) {
		fmt.Fprintf(w, "%s: %s, from %s\n", names.Printable(c.Output), size(out.bytes), names.Printable(info.Name))
	})
}

// choose returns the asset to export.
func (c *exportCommand) choose(d *db.DB) (info db.Info, err error) {
	name := c.Asset
	if name == "" {
		if name, err = c.mainAsset(); err != nil {
			return info, err
		}
	}
	if name == "" {
		return info, about(c.Pak, errors.New("it was not built from one file, so name the asset to export: quarry ls lists them"))
	}
	h, err := find(d, name)
	info, _ = d.Info(h)
	return info, err
}

// A meter counts what is written through it, and refuses more once its context ends.
type meter struct {
	ctx   context.Context
	to    io.Writer
	bytes int64
}

func (m *meter) Write(data []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.to.Write(data)
	m.bytes += int64(n)
	return n, err
}
