package gltf

import (
	"cmp"
	"errors"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/loaders/internal/stray"
)

// A picture is an image that a material uses.
type picture struct {
	planned, made bool

	file []byte    // if it is embedded, until it is made
	err  error     // why it cannot be had
	dep  asset.Dep // zero in that case
}

// nameImages gives unnamed images the names of their textures, or else of their materials.
func (im *importer) nameImages() {
	for i, material := range im.materials.items {
		for _, info := range texturesOf(material) {
			t := im.textures.use(info.Get("index"), "")
			if t == none {
				info.Get("index").Failf("is missing")
			}
			for _, ref := range sources(im.textures.items[t]) {
				im.images.use(ref, cmp.Or(im.textures.names[t], im.materials.names[i]))
			}
		}
	}
	for i, name := range im.images.names {
		im.charge(im.images.items[i], nameCost*len(name))
	}
}

// planImages plans the preferred image of each texture in use.
func (im *importer) planImages() {
	for _, material := range im.materials.items {
		for _, info := range texturesOf(material) {
			if refs := sources(im.textures.item(info.Get("index"))); len(refs) > 0 {
				im.planImage(im.images.index(refs[0]))
			}
		}
	}
}

// planImage finds an image's file, and charges its pixels if it is embedded.
func (im *importer) planImage(i int) *picture {
	v, p := im.images.items[i], &im.images.made[i]
	if p.planned {
		return p
	}
	p.planned = true
	switch uri, view := uriOf(v), v.Get("bufferView"); {
	case view.Exists():
		p.file = im.view(view).bytes()
	case uri == "":
		p.err = errors.New("it has no uri and no bufferView")
	case isData(uri):
		p.file, p.err = decodeData(uri)
	default:
		if p.dep, p.err = im.locate(uri); p.err != nil {
			p.dep, p.err = stray.Texture(im.src, unescaped(uri), p.err)
		}
	}
	v.Check(im.allowance.Image(p.file, ""))
	return p
}

// image returns the texture asset of the image that ref refers to. If that
// cannot be had it gives a warning, and returns the zero Dep.
func (im *importer) image(ref value) asset.Dep {
	i := im.images.index(ref)
	v, p, label := im.images.items[i], im.planImage(i), im.images.label(i)
	if p.made {
		return p.dep
	}
	if p.err == nil && p.dep.ID.IsZero() {
		var d *asset.Draft
		if d, p.err = images.Decode(p.file, "", im.src.Limits); p.err == nil {
			p.dep = im.addPart(d, label, v)
		}
	}
	if _, over := errors.AsType[*asset.LimitError](p.err); over {
		v.Check(p.err)
	} else if p.err != nil {
		im.warnOnce(v, "%v is left out: %w", asset.Dep{Name: label}, p.err)
	}
	p.made, p.file = true, nil
	return p.dep
}
