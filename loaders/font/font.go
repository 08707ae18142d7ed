// Package font loads TrueType and OpenType fonts. Each is kept whole for the
// engine to rasterise, with its family, style and number of glyphs.
package font

import (
	"encoding/binary"
	"errors"

	"golang.org/x/image/font/sfnt"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
)

// Loader reads a font file as one Font. A collection is described by its first font.
var Loader = &loaders.Loader{
	Name:       "font",
	Version:    1,
	Extensions: []string{".ttf", ".otf", ".ttc", ".otc"},
	Sniff:      isFont,
	Load:       load,
}

func load(src *loaders.Source) ([]*asset.Draft, error) {
	tables, err := readTables(src.Data)
	if err != nil {
		return nil, err
	}
	profile := tables["maxp"]
	if len(profile) < 6 {
		return nil, errors.New("the font has no \"maxp\" table to count its glyphs")
	}
	d, font := asset.FontType.New()
	font.Glyphs = uint32(binary.BigEndian.Uint16(profile[4:]))
	font.Data = d.AddPart(src.Data)
	// sfnt refuses some fonts that other rasterisers draw, such as variable ones in CFF2.
	family, style, err := readNames(src.Data)
	if err != nil {
		src.Warnf("the font is kept without its family and style: %w", err)
	}
	font.Family, font.Style = asset.AppendText(&d.Tables, family), asset.AppendText(&d.Tables, style)
	return []*asset.Draft{d.As(src.Dep)}, nil
}

func readNames(data []byte) (family, style string, err error) {
	defer func() {
		if recover() != nil { // sfnt indexes past the end of some damaged tables
			err = errors.New("a table is damaged")
		}
	}()
	collection, err := sfnt.ParseCollection(data)
	if err != nil {
		return "", "", err
	}
	face, err := collection.Font(0)
	if err != nil {
		return "", "", err
	}
	return name(face, sfnt.NameIDTypographicFamily, sfnt.NameIDFamily), name(face, sfnt.NameIDTypographicSubfamily, sfnt.NameIDSubfamily), nil
}

// name returns the first of the names that the font has.
func name(face *sfnt.Font, ids ...sfnt.NameID) string {
	for _, id := range ids {
		if text, err := face.Name(nil, id); err == nil && text != "" {
			return text
		}
	}
	return ""
}
