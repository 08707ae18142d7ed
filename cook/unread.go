package cook

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/loaders"
)

// remedies say what to do with the files that artists often bring and no built-in loader reads.
var remedies = []struct{ extensions, advice string }{
	{".3ds .abc .c4d .dae .ma .max .mb .ply .skp .stl .usd .usda .usdc .usdz .vox .x3d", "export it as glTF, FBX or OBJ"},
	{".avif .basis .gif .heic .kra .ktx .ktx2 .psd .svg .tif .tiff .xcf", "save it as PNG"},
	{".exr .pfm", "save it as Radiance HDR"},
	{".aac .aif .aiff .flac .m4a .mp3 .wma", "save it as WAV or Ogg"},
	{".avi .flv .wmv", "save it as MP4 or WebM"},
	{".woff .woff2", "save it as TrueType or OpenType"},
	{".mtl", "build the .obj file that uses it"},
	{".bin", "build the .gltf file that uses it, or rename it to .bytes to store it as it is"},
}

// unknownFormat returns the cause, with its remedy, for a file that no loader claims.
func unknownFormat(file string) error {
	advice := "to store it as it is, add .bytes to its name"
	for _, r := range remedies {
		if slices.Contains(strings.Fields(r.extensions), strings.ToLower(path.Ext(file))) {
			advice = r.advice
		}
	}
	return fmt.Errorf("%w: %s", loaders.ErrUnknownFormat, advice)
}
