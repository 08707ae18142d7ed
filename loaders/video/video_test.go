package video

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/loaders/internal/ogg"
	"github.com/quarry/quarry/loaders/internal/ogg/oggtest"
)

// be returns big-endian numbers of the given width.
func be(width int, values ...int) (s string) {
	for _, v := range values {
		s += string(binary.BigEndian.AppendUint64(nil, uint64(v))[8-width:])
	}
	return s
}

func box(kind string, children ...string) string {
	body := strings.Join(children, "")
	return be(4, len(body)+8) + kind + body
}

func mp4Track(handler, codec string) string {
	entry := box(codec, be(8, 0, 0, 0), be(2, 320, 180))
	return box("trak", box("mdia", box("hdlr", be(4, 0, 0), handler), box("minf", box("stbl", box("stsd", be(4, 0, 1), entry)))))
}

func element(id string, children ...string) string {
	body := strings.Join(children, "")
	return id + be(2, 0x4000|len(body)) + body
}

func matroska(docType, info, tracks string) string {
	return element(be(4, idHeader), element(be(2, idDocType), docType)) + element(be(4, idSegment),
		element(be(4, idInfo), info), element(be(4, idTracks), tracks), element(be(4, idCluster), "frames"))
}

func matroskaTrack(kind, codec string) string {
	size := element("\xe0", element("\xb0", be(2, 320)), element("\xba", be(1, 180)))
	return element("\xae", element("\x83", kind), element("\x86", codec), size)
}

// theora returns 50 frames at 20 a second, of which the 41st is the last key frame.
func theora(revision, firstFrame int) string {
	header := theoraHeader + be(1, 3, 2, revision) + be(2, 20, 12) + be(3, 320, 180) + be(2, 0) + be(4, 40, 2) + be(5, 0, 0) + be(2, 6<<5)
	skeleton, film := oggtest.Stream(1, "fishead", 0), oggtest.Stream(2, header, int64(40+firstFrame)<<6|9)
	return string(slices.Concat(slices.Concat(skeleton[:1], film[:1], skeleton[1:], film[1:])...))
}

var (
	brands, frames = box("ftyp", "isom", be(4, 0), "avc1"), box("mdat", "frames")
	movieHeader    = box("mvhd", be(4, 0, 0, 0, 600, 1500))
	movie          = box("moov", movieHeader, mp4Track("soun", "mp4a"), mp4Track("vide", "avc1"))
	webM           = matroska("webm", element("\x44\x89", "\x45\x1c\x40\x00"), matroskaTrack("\x02", "A_OPUS")+matroskaTrack("\x01", "V_VP9"))

	// SampleWebM is for the example.
	SampleWebM = []byte(webM)
)

// samples maps files to their container and codec. Each is 320×180 and lasts 2.5 seconds.
var samples = map[string]string{
	brands + movie + frames:                               "mp4 h264",
	brands + be(4, 1) + "mdat" + be(8, 18) + ".." + movie: "mp4 h264",
	box("ftyp", "qt  ") + frames + box("moov", box("mvhd", be(4, 1<<24), be(8, 0, 0), be(4, 2), be(8, 5)), mp4Track("vide", "Hap1")):    "mov Hap1",
	brands + box("moov", box("mvhd", be(4, 0, 0, 0, 10, 0)), mp4Track("vide", "hvc1"), box("mvex", box("mehd", be(4, 0, 25)))) + frames: "mp4 h265",
	webM: "webm vp9",
	matroska("matroska\x00", element(be(3, idTimestampScale), be(4, 1e9))+element("\x44\x89", be(8, 0x4004<<48)), matroskaTrack("\x01", "V_AV1")): "matroska av1",
	theora(1, 1): "ogg theora",
	theora(0, 0): "ogg theora",
}

func check(t *testing.T, name, file, want string) {
	t.Helper()
	loaded := loadtest.Load(t, loadtest.Files{name: []byte(file)}.Project(Loader), name)
	d := loaded.Named(t, name)
	video := asset.VideoType.Record(d)
	assert.Empty(t, loaded.Warnings)
	assert.Equal(t, want, video.Container.Text(d.Tables)+" "+video.Codec.Text(d.Tables))
	assert.Equal(t, []float32{320, 180, 2.5}, []float32{float32(video.Width), float32(video.Height), video.Duration}, want)
	assert.Equal(t, file, string(video.Data.In(d.Parts)))
}

func TestFacts(t *testing.T) {
	for file, want := range samples {
		check(t, "known by its content", file, want)
	}
	check(t, "old.MOV", movie+be(4, 0)+"mdat to the end", "mov h264")
	check(t, "camera.mp4", brands+frames+movie+"a maker's trailer", "mp4 h264")

	segment := strings.Index(webM, be(4, idSegment)) + 4
	check(t, "live.webm", webM[:segment]+"\x7f\xff"+webM[segment+2:], "webm vp9")
}

func TestSoundsAndStillsAreNotSniffed(t *testing.T) {
	for _, other := range []string{
		"", box("ftyp", "M4A ", be(4, 0), "isom"), box("ftyp", "heic", be(4, 0), "mif1hvc1"), box("ftyp", "mp42"),
		matroska("webm", "", matroskaTrack("\x02", "A_OPUS")), string(oggtest.File("\x01vorbis", 1)),
	} {
		assert.False(t, Loader.Sniff([]byte(other)), "%q", other)
	}
}

func TestBadFiles(t *testing.T) {
	for file, message := range map[string]string{
		brands + frames:              `ends without its "moov" box`,
		brands + movie + frames[:10]: `cut short in its "mdat" box`,
		brands + box("moov", movieHeader, mp4Track("soun", "mp4a")) + frames: "no video track",
		matroska("webm", "", matroskaTrack("\x02", "A_OPUS")):                "no video track",
		strings.Replace(webM, "\x45\x1c\x40\x00", "\x7f\xc0\x00\x00", 1):     "last NaN seconds",
		string(oggtest.File("\x01vorbis", 1)):                                "no Theora stream",
		"RIFF....AVI LIST":                                                   `it starts with "RIFF....AVI "`,
	} {
		_, err := load(&loaders.Source{Data: []byte(file)})
		assert.ErrorContains(t, err, message)
	}
}

func TestEveryTruncation(t *testing.T) {
	for file := range samples {
		for size := range len(file) {
			src := loaders.Source{Data: []byte(file[:size])}
			_, err := load(&src)
			require.True(t, err != nil || src.Warnings != nil, "%q", src.Data)
		}
	}
}

func TestDeepNestingIsNotFollowed(t *testing.T) {
	const depth = 1 << 18
	header, _, _ := strings.Cut(webM, be(4, idSegment))
	for _, file := range []string{
		brands + frames + strings.Repeat(be(4, 0)+"moov"+be(4, 0)+"trak", depth),
		header + be(4, idSegment) + "\xff" + element(be(4, idCluster)) + strings.Repeat(be(4, idTracks)+"\xff\xae\xff", depth),
	} {
		src := &loaders.Source{Data: []byte(file)}
		var err error
		assert.Less(t, testenv.Allocated(func() { _, err = load(src) }), int64(1<<16))
		assert.ErrorIs(t, err, errNoTrack)
	}
}

func fuzzContainer(f *testing.F, is func([]byte) bool) {
	for file := range samples {
		if is([]byte(file)) {
			f.Add([]byte(file))
		}
	}
	registry := asset.NewRegistry()
	f.Fuzz(func(t *testing.T, file []byte) {
		src := &loaders.Source{Data: oggtest.Repaired(file)}
		var drafts []*asset.Draft
		var err error
		spent := testenv.Allocated(func() {
			Loader.Sniff(file)
			drafts, err = load(src)
		})
		require.LessOrEqual(t, spent, int64(1<<18+32*len(file)))
		if err == nil {
			require.NoError(t, registry.Check(drafts[0]))
		}
	})
}

func FuzzMP4(f *testing.F)      { fuzzContainer(f, isMP4) }
func FuzzMatroska(f *testing.F) { fuzzContainer(f, isMatroska) }
func FuzzTheora(f *testing.F)   { fuzzContainer(f, ogg.Is) }
