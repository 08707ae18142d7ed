// Package font loads TrueType and OpenType fonts. Each is kept whole for the
// engine to rasterise, with its family, style and number of glyphs.
package font

import (
	"cmp"
	"errors"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// Loader reads a font file as one Font. A collection is described by its first font.
var Loader = &loaders.Loader{
	Name:       "font",
	Version:    2,
	Extensions: []string{".ttf", ".otf", ".ttc", ".otc"},
	Sniff:      isFont,
	Load:       load,
}

func load(src *loaders.Source) ([]*asset.Draft, error) {
	tables, err := readTables(src.Data)
	if err != nil {
		return nil, err
	}
	profile := tables.find("maxp")
	if len(profile) < 6 {
		return nil, errors.New("the font has no \"maxp\" table to count its glyphs")
	}
	names := tables.find("name")
	family := cmp.Or(findName(names, typographicFamilyName), findName(names, familyName))
	style := cmp.Or(findName(names, typographicStyleName), findName(names, styleName))
	if family == "" {
		src.Warnf("the font is kept without its family: its \"name\" table is missing, damaged or in an old encoding")
	}
	d, font := asset.FontType.New()
	font.Glyphs, font.Data = uint32(be.Uint16(profile[4:])), d.AddPart(src.Data)
	font.Family, font.Style = asset.AppendText(&d.Tables, family), asset.AppendText(&d.Tables, style)
	return []*asset.Draft{d.As(src.Dep)}, nil
}
