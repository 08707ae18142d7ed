package gpu

import "github.com/quarry/quarry/asset"

// A Texture is a texture asset on the GPU.
type Texture struct {
	Object Object
	Spec   TextureSpec    // of the object, which may have fewer mips or another format than the asset
	Mip    int            // the object's finest mip that may be sampled
	Record *asset.Texture // read-only; what the object was made from, even while a replacement uploads
}

func describeTexture(t *asset.Texture, _ []byte) Layout {
	record := *t
	spec := TextureSpec{
		Format: t.Format, SRGB: t.Flags&asset.SRGB != 0, Cube: t.Flags&asset.CubeMap != 0,
		Width: int(t.Width), Height: int(t.Height), Layers: int(t.Layers), Mips: int(t.Mips),
	}
	return Layout{Levels: spec.Mips, Resources: []Resource{{Part: 1, Texture: spec}}, Info: &record}
}

// TextureOf returns a texture as it is now. It returns false until the coarsest mip
// is usable, or if u is not a texture.
func TextureOf(u *Upload) (Texture, bool) {
	record, isTexture := u.Layout().Info.(*asset.Texture)
	if !isTexture || u.Object(0) == 0 {
		return Texture{}, false
	}
	o := u.shown.slots[0].current
	return Texture{o.id, o.texture, o.finest, record}, true
}
