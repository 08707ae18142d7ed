package fbx

import (
	"cmp"
	"encoding/base64"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/fbx/internal/object"
	"github.com/quarry/quarry/loaders/fbx/internal/tree"
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/loaders/internal/stray"
)

// An imageSet finds the images of textures, in the file or beside it.
type imageSet struct {
	im      *importer
	byVideo map[*object.Object]*embedded
	byPath  map[string]*embedded         // several videos may name one image, which only one of them holds
	found   map[*object.Object]asset.Dep // by texture

	err error // a limit that was passed, after which nothing more is found
}

// An embedded image is decoded when a material first uses it.
type embedded struct {
	video       *object.Object
	content     []tree.Value
	name, label string
	file        []byte
	fault       error
	decoded     bool
	dep         asset.Dep // zero if it could not be
}

func newImageSet(im *importer) (*imageSet, error) {
	set := &imageSet{im: im, byVideo: map[*object.Object]*embedded{}, byPath: map[string]*embedded{}, found: map[*object.Object]asset.Dep{}}
	var all []*embedded
	var fileNames []string
	for _, video := range im.graph.All("Video") {
		content := video.Record.Child("Content")
		if content.Text(0) == "" {
			continue
		}
		e, written := &embedded{video: video, content: content.Values, name: video.Name}, paths(video)
		if len(written) > 0 {
			e.name = path.Base(names.Clean(written[0]))
			if twin := set.byPath[written[0]]; twin != nil && slices.Equal(twin.content, content.Values) {
				set.byVideo[video] = twin
				continue
			}
		}
		for _, p := range written {
			set.byPath[p] = cmp.Or(set.byPath[p], e)
		}
		set.byVideo[video], all, fileNames = e, append(all, e), append(fileNames, e.name)
	}
	for i, label := range loaders.Labels("texture", fileNames) {
		e := all[i]
		e.label = label
		e.file, e.fault = set.read(e.video)
		if err := im.allowance.Image(e.file, e.name); err != nil {
			return nil, e.video.Errorf("the embedded image %.200q: %w", e.name, err)
		}
	}
	return set, nil
}

// visit reports whether the allowance covers reading a texture or a video once more.
func (set *imageSet) visit(o *object.Object) bool {
	if set.err == nil {
		set.err = set.im.visit(o)
	}
	return set.err == nil
}

// of returns the texture that names an image, looking through layered textures and through
// wrappers such as the Normal Bump of 3ds Max. Its image is the zero Dep after a warning.
func (set *imageSet) of(texture *object.Object) (*object.Object, asset.Dep) {
	const deepest = 8 // which also ends a cycle
	for range deepest {
		if !set.visit(texture) {
			return texture, asset.Dep{}
		}
		inner := slices.DeleteFunc(slices.Clone(texture.Inputs), func(l object.Link) bool { return !isTexture(l.Object) })
		if len(inner) == 0 {
			break
		}
		if len(inner) > 1 {
			texture.Warnf("only the first of its %d layers is used", len(inner))
		}
		texture = inner[0].Object
	}
	if _, known := set.found[texture]; set.visit(texture) && !known {
		set.found[texture] = set.find(texture)
	}
	return texture, set.found[texture]
}

// longestPath is what Linux allows.
const longestPath = 4096

// paths returns the file names that a texture or a video gives, the relative one first.
func paths(o *object.Object) (written []string) {
	for _, field := range [...]string{"RelativeFilename", "FileName", "Filename"} {
		// An exporter with no file to name writes nothing, or a folder.
		if p := o.Record.Child(field).Text(0); len(p) <= longestPath && len(path.Ext(names.Clean(object.UTF8(p)))) > 1 {
			written = append(written, object.UTF8(p))
		}
	}
	return written
}

// find returns the image of a texture, or the zero Dep after a warning.
func (set *imageSet) find(texture *object.Object) asset.Dep {
	var e *embedded
	written := paths(texture)
	for _, video := range texture.Children("Video", "") {
		if !set.visit(video) {
			return asset.Dep{}
		}
		e, written = cmp.Or(e, set.byVideo[video]), append(written, paths(video)...)
	}
	for _, p := range written {
		e = cmp.Or(e, set.byPath[p])
	}
	if e != nil {
		return set.decode(e)
	}
	dep, err := set.locate(written)
	if err != nil {
		texture.Warnf("%w", err)
	}
	return dep
}

// locate also looks in the folder to which Autodesk's tools extract a file's media.
func (set *imageSet) locate(written []string) (asset.Dep, error) {
	if len(written) == 0 {
		return asset.Dep{}, errors.New("it names no image file")
	}
	src := set.im.src
	media := strings.TrimSuffix(path.Base(src.Name), path.Ext(src.Name)) + ".fbm"
	var first error
	for _, p := range append(written, path.Join(media, path.Base(names.Clean(written[0])))) {
		dep, err := src.Locate(p)
		if err == nil {
			return dep, nil
		}
		first = cmp.Or(first, err)
	}
	return stray.Texture(src, written[0], first)
}

func (set *imageSet) decode(e *embedded) asset.Dep {
	if e.decoded {
		return e.dep
	}
	var d *asset.Draft
	if e.fault == nil {
		d, e.fault = images.Decode(e.file, e.name, set.im.limits)
	}
	e.decoded, e.file = true, nil
	switch _, over := errors.AsType[*asset.LimitError](e.fault); {
	case over:
		set.err = e.video.Errorf("the embedded image %.200q: %w", e.name, e.fault)
	case e.fault != nil:
		e.video.Warnf("the embedded image %.200q is left out: %w", e.name, e.fault)
	default:
		e.dep = set.im.addPart(e.label, d)
	}
	return e.dep
}

// read returns an embedded file, which an ASCII document holds as several strings of Base64.
func (set *imageSet) read(video *object.Object) (file []byte, err error) {
	content := video.Record.Child("Content")
	for i := range content.Values {
		if !set.im.ascii {
			file = append(file, content.Text(i)...)
		} else if file, err = base64.StdEncoding.AppendDecode(file, []byte(content.Text(i))); err != nil {
			return nil, err
		}
	}
	return file, nil
}
