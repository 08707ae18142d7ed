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
	"github.com/quarry/quarry/loaders/images"
	"github.com/quarry/quarry/loaders/internal/stray"
)

// An imageSet finds the images of textures, in the file or beside it.
type imageSet struct {
	im      *importer
	byVideo map[*object.Object]*embedded
	byPath  map[string]*embedded // several videos may name one image, which only one of them holds
}

// An embedded image is decoded when a material first uses it.
type embedded struct {
	video       *object.Object
	name, label string
	decoded     bool
	dep         asset.Dep // zero if it could not be
}

func newImageSet(im *importer) *imageSet {
	set := &imageSet{im, map[*object.Object]*embedded{}, map[string]*embedded{}}
	var all []*embedded
	var fileNames []string
	for _, video := range im.graph.All("Video") {
		content := video.Record.Child("Content")
		if content.Text(0) == "" {
			continue
		}
		e, written := &embedded{video: video, name: video.Name}, paths(video)
		if len(written) > 0 {
			e.name = path.Base(names.Clean(written[0]))
			if twin := set.byPath[written[0]]; twin != nil && slices.Equal(twin.video.Record.Child("Content").Values, content.Values) {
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
		all[i].label = label
	}
	return set
}

// paths returns the file names that a texture or a video gives, the relative one first.
func paths(o *object.Object) (written []string) {
	for _, field := range [...]string{"RelativeFilename", "FileName", "Filename"} {
		// An exporter with no file to name writes nothing, or a folder.
		if p := object.UTF8(o.Record.Child(field).Text(0)); len(path.Ext(names.Clean(p))) > 1 {
			written = append(written, p)
		}
	}
	return written
}

// find returns the image of a texture, or the zero Dep after a warning.
func (set *imageSet) find(texture *object.Object) asset.Dep {
	var e *embedded
	written := paths(texture)
	for _, video := range texture.Children("Video", "") {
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
	if !e.decoded {
		e.decoded = true
		d, err := set.read(e)
		if err != nil {
			e.video.Warnf("the embedded image %q is left out: %w", e.name, err)
			return asset.Dep{}
		}
		e.dep = set.im.addPart(e.label, d)
	}
	return e.dep
}

// read decodes an image, which an ASCII file holds as several strings of Base64.
func (set *imageSet) read(e *embedded) (_ *asset.Draft, err error) {
	content := e.video.Record.Child("Content")
	var data []byte
	for i := range content.Values {
		if !set.im.ascii {
			data = append(data, content.Text(i)...)
		} else if data, err = base64.StdEncoding.AppendDecode(data, []byte(content.Text(i))); err != nil {
			return nil, err
		}
	}
	return images.Decode(data, e.name, set.im.src.Limits)
}
