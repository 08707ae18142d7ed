package obj

import (
	"errors"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/stray"
)

// textureMaps holds a material's maps by slot.
type textureMaps [asset.TextureSlots]*textureMap

type textureMap struct {
	asset.TextureBinding
	file    asset.Dep
	channel string // as -imfchan gives it
}

var slots = map[string]asset.TextureSlot{
	"map_kd": asset.BaseColorMap, "map_ks": asset.SpecularColorMap, "map_ke": asset.EmissiveMap,
	"map_d": asset.OpacityMap, "map_pr": asset.RoughnessMap, "map_pm": asset.MetallicMap,
	"map_ps": asset.SheenColorMap, "map_ao": asset.OcclusionMap,
	"norm": asset.NormalsMap, "map_norm": asset.NormalsMap, "map_kn": asset.NormalsMap,
	"bump": asset.HeightMap, "map_bump": asset.HeightMap, "disp": asset.HeightMap, "map_disp": asset.HeightMap,
}

var blenderSlots = map[string]asset.TextureSlot{
	"map_ns": asset.RoughnessMap, "map_refl": asset.MetallicMap, "refl": asset.MetallicMap, "map_bump": asset.NormalsMap,
}

// normalMapName matches how normal maps are named. Tools write them as bump maps, for want of a keyword.
var normalMapName = regexp.MustCompile(`(?i)normal|[_. -](n|nm|nor|norm|nrm|nml|ddn)[_. -]`)

// read takes any statement, and ignores those that are not about a texture.
func (maps *textureMaps) read(src *loaders.Source, def *definition, s statement) error {
	slot, known := slots[s.keyword]
	if special, ok := blenderSlots[s.keyword]; ok && def.byBlender {
		slot, known = special, true
	}
	if !known {
		if (strings.HasPrefix(s.keyword, "map_") && s.keyword != "map_ka") || s.keyword == "refl" || s.keyword == "decal" {
			return errors.New("a material has no slot for this kind of map")
		}
		return nil
	}
	t, written, err := parseMap(uncommented(s.rest))
	if err != nil {
		return err
	}
	if t.file, err = locateTexture(src, def.file, written); err != nil {
		return err
	}
	if strings.HasSuffix(s.keyword, "bump") && normalMapName.MatchString(path.Base(t.file.Name)) {
		slot = asset.NormalsMap
	}
	t.Slot, maps[slot] = slot, &t
	return nil
}

// locateTexture seeks a file from the library's folder, and then from the model's.
func locateTexture(src *loaders.Source, library, written string) (asset.Dep, error) {
	if u, err := url.Parse(written); err == nil && u.Scheme == "file" {
		written = u.Path
	}
	file, err := src.LocateFrom(library, written)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	for _, guess := range []string{written, strings.ReplaceAll(written, `\ `, " ")} {
		for _, from := range []string{library, src.Name} {
			if file, err := src.LocateFrom(from, guess); err == nil {
				return file, nil
			}
		}
	}
	return stray.Texture(src, written, err)
}

// apply binds the maps. A map replaces its factor, as in Blender and Maya, which
// leave the unused factor in the file, and Maya at zero.
func (maps *textureMaps) apply(l *library, d *asset.Draft, m *asset.Material) {
	if r, metal := maps[asset.RoughnessMap], maps[asset.MetallicMap]; r != nil && metal != nil &&
		r.file == metal.file && r.channel == "g" && metal.channel == "b" { // packed as glTF packs them
		r.Slot, r.channel = asset.MetallicRoughnessMap, ""
		maps[r.Slot], maps[asset.RoughnessMap], maps[asset.MetallicMap] = r, nil, nil
	}
	if opacity, color := maps[asset.OpacityMap], maps[asset.BaseColorMap]; opacity != nil {
		m.Alpha, m.BaseColor[3] = asset.Blend, 1
		if color != nil && color.file == opacity.file { // which means that image's alpha
			maps[asset.OpacityMap] = nil
		}
	}
	var bindings []asset.TextureBinding
	for _, t := range maps {
		if t == nil {
			continue
		}
		if t.channel == "g" || t.channel == "b" || t.channel == "m" {
			l.warnf("-imfchan %s is ignored for %v: save that channel as an image of its own", t.channel, t.file)
		}
		t.Texture = d.AddDep(t.file)
		bindings = append(bindings, t.TextureBinding)
		switch ones := [3]float32{1, 1, 1}; t.Slot {
		case asset.BaseColorMap:
			copy(m.BaseColor[:], ones[:])
		case asset.SpecularColorMap:
			m.Specular, m.SpecularColor = 1, ones
		case asset.EmissiveMap:
			m.Emissive = ones
		case asset.SheenColorMap:
			m.SheenColor = ones
		case asset.MetallicRoughnessMap:
			m.Metallic, m.Roughness = 1, 1
		case asset.RoughnessMap:
			m.Roughness = 1
		case asset.MetallicMap:
			m.Metallic = 1
		}
	}
	m.Textures = asset.Append(&d.Tables, bindings)
}
