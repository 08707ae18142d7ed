package images

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"flag"
	"image/png"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/testenv"
)

// fuzzLimit makes any image of over 64×64 pixels large enough to be doubtful.
const fuzzLimit = 1 << 18

var registry = asset.NewRegistry()

// fuzzDecode returns the draft of any bytes, or nil. They may cost perByte each, beyond a few times the limit.
func fuzzDecode(t *testing.T, file []byte, perByte int) (d *asset.Draft) {
	before := bytes.Clone(file)
	var err error
	spent := testenv.Allocated(func() { d, err = Decode(file, "a.tga", asset.Limits{Bytes: fuzzLimit}) })
	require.LessOrEqual(t, spent, int64(16*fuzzLimit+perByte*len(file)))
	require.True(t, bytes.Equal(before, file), "the source has changed")
	if _, over := errors.AsType[*asset.LimitError](err); over {
		return nil
	}
	trusted, trustedErr := Decode(file, "a.tga", asset.Limits{})
	require.Equal(t, trustedErr == nil, err == nil, "doubting a file changes the verdict: %v, %v", trustedErr, err)
	if err != nil {
		return nil
	}
	require.NoError(t, registry.Check(d))
	require.True(t, slices.EqualFunc(trusted.Parts, d.Parts, bytes.Equal))
	require.LessOrEqual(t, len(slices.Concat(d.Parts...)), fuzzLimit)
	return d
}

// addSeeds adds our own files of a kind, and ImageMagick's: a small busy one and a large flat one of each variant.
func addSeeds(f *testing.F, kind string, more ...[]byte) {
	for name, file := range seeds() {
		if strings.HasPrefix(name, kind) {
			f.Add(file)
		}
	}
	for _, file := range more {
		f.Add(file)
	}
	if flag.Lookup("test.fuzz").Value.String() == "" { // a plain test run has TestAgainstImageMagick
		return
	}
	for _, arguments := range slices.Sorted(maps.Keys(variants)) {
		if words := strings.Fields(arguments); strings.HasPrefix(words[len(words)-1], kind) {
			f.Add(magick(f, encodePNG(gradient()), "png:- -resize 17x9! "+arguments))
			f.Add(magick(f, nil, "-size 160x120 xc:#40608080 "+arguments))
		}
	}
}

func fuzzFormat(f *testing.F, kind string, perByte int, more ...[]byte) {
	addSeeds(f, kind, more...)
	f.Fuzz(func(t *testing.T, file []byte) { fuzzDecode(t, file, perByte) })
}

func FuzzJPEG(f *testing.F) {
	const perByte = 128 // a Huffman table of 17 bytes takes over 1 KiB
	fuzzFormat(f, "jpg", perByte, flatJPEG(128, 3), progressiveJPEG(128, 3, "\x01\x3f\x01", "\x01\x3f\x10"))
}

func FuzzTGA(f *testing.F) {
	fuzzFormat(f, "tga", 4, withAlphaKind(tgaFile(tgaColour, 1, 1, 32, 8, "\x00\x11\x33\x33"), tgaAlphaPremultiplied))
}

func FuzzBMP(f *testing.F) {
	fuzzFormat(f, "bmp", 128, bmpFile(1, 1, 0, bmpPNG, nil, string(seeds()["png"])), bmpFile(1, 1, 0, bmpJPEG, nil, string(flatJPEG(8, 1))),
		bmpFile(1, 1, 16, bmpAlphaMasks, pack(0xf, 0xf0, 0xf00, 0xf000), "ab"))
}

func FuzzHDR(f *testing.F) {
	fuzzFormat(f, "hdr", 128, hdrFile("+Y 9 -X 258", strings.Repeat("abcd\x01\x01\x01\x01\x01\x01\x01\x01", 9)))
}

func FuzzDDS(f *testing.F) {
	pixels := strings.Repeat("12345678", 30)
	fuzzFormat(f, "dds", 16, patched(dx10File(26, 2, 2, 2, 2, pixels), 136, dx10Cube), ddsFile2D(3, 3, 2, pack(ddsFourCC, 115), pixels),
		patched(ddsFile2D(4, 4, 3, pack(ddsFourCC, "DXT1"), pixels), 112, ddsCube|ddsAllFaces))
}

func FuzzWebP(f *testing.F) {
	const perByte = 16 << 10 // x/image makes a tree of thousands of symbols from a few bytes
	fuzzFormat(f, "webp", perByte)
}

// FuzzPNG tries each file with its checksums repaired, and also with what its IDAT chunks hold taken as unpacked rows.
func FuzzPNG(f *testing.F) {
	rows := chunk("IDAT", strings.Repeat("\x04abcdefghijkl", 4))
	addSeeds(f, "png", pngOf(4, 8, pngRGB, rows), pngOf(3, 8, pngRGBA, rows), pngOf(4, 8, pngGrey, chunk("tRNS", "\x00a"), chunk("cICP", "\x01\x08\x00\x01"), rows))
	packer, _ := zlib.NewWriterLevel(nil, zlib.NoCompression)
	packed := func(rows []byte) []byte {
		var stream bytes.Buffer
		packer.Reset(&stream)
		_, _ = packer.Write(rows) // a Buffer takes everything
		_ = packer.Close()
		return stream.Bytes()
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, file := range [][]byte{repairedPNG(file, slices.Clip), repairedPNG(file, packed)} {
			if d := fuzzDecode(t, file, 32); d != nil && isPNG(file) {
				requireAsImagePNG(t, file, d.Parts[0])
			}
		}
	})
}

// repairedPNG gives each whole chunk the right checksum, after passing those with pixels through change.
func repairedPNG(file []byte, change func(body []byte) []byte) []byte {
	start := min(len(file), len(pngSignature))
	repaired, rest := bytes.Clone(file[:start]), file[start:]
	for len(rest) >= 12 && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-12) {
		kind, body := string(rest[4:8]), rest[8:][:binary.BigEndian.Uint32(rest)]
		if rest = rest[12+len(body):]; kind == "IDAT" {
			body = change(body)
		}
		repaired = appendPNGChunk(repaired, kind, body)
	}
	return append(repaired, rest...)
}

// requireAsImagePNG compares pixels with those that image/png gives for the tidied file, and for the file itself if it takes that.
func requireAsImagePNG(t *testing.T, file, pixels []byte) {
	f, err := readPNG(file)
	require.NoError(t, err)
	tidied, err := f.anyPixels()
	require.NoError(t, err)
	require.True(t, bytes.Equal(tidied, pixels))
	if decoded, err := png.Decode(bytes.NewReader(file)); err == nil {
		require.True(t, bytes.Equal(straightPixels(decoded), pixels))
	}
}
