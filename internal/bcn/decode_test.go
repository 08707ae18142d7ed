package bcn

import (
	"crypto/sha256"
	"encoding/hex"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/half"
	"github.com/quarry/quarry/internal/testenv"
)

func randomBytes(n int64) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func decoded(blocks []byte, f asset.PixelFormat, width, height int) []byte {
	out := make([]byte, Plain(f).Size(width, height))
	Decode(out, blocks, f, width, height)
	return out
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// The digests are of what Mesa's llvmpipe reads back from the same 16,384 random blocks,
// which include every mode and the reserved ones.
func TestBPTCDecodesExactlyAsMesaDoes(t *testing.T) {
	for f, want := range map[asset.PixelFormat]string{
		asset.BC6H: "5077405e0241a05c", asset.BC6HSigned: "a605d8600f15e329", asset.BC7: "31c493282cc7572b",
	} {
		assert.Equal(t, want, digest(decoded(randomBytes(f.Size(512, 512)), f, 512, 512)), f)
	}
}

func TestS3TCDecodesAsImageMagickDoes(t *testing.T) {
	convert := testenv.Tool(t, "convert")
	const width, height = 62, 61
	for f, code := range map[asset.PixelFormat]string{asset.BC1: "DXT1", asset.BC2: "DXT3", asset.BC3: "DXT5"} {
		blocks := randomBytes(f.Size(width, height))
		header := make([]byte, 128)
		copy(header, "DDS ")
		copy(header[84:], code)
		for at, v := range map[int]uint32{4: 124, 8: 0x1007, 12: height, 16: width, 76: 32, 80: 4, 108: 0x1000} {
			le.PutUint32(header[at:], v)
		}
		path := filepath.Join(t.TempDir(), "random.dds")
		require.NoError(t, os.WriteFile(path, append(header, blocks...), 0o600))
		want, err := exec.Command(convert, path, "-depth", "8", "rgba:-").Output()
		require.NoError(t, err)
		assert.LessOrEqual(t, worstMiss(t, want, decoded(blocks, f, width, height)), 1, f)
	}
}

func worstMiss(t require.TestingT, a, b []byte) (worst int) {
	require.Len(t, b, len(a))
	for i := range a {
		worst = max(worst, int(a[i])-int(b[i]), int(b[i])-int(a[i]))
	}
	return worst
}

// channelBlock gives its first eight pixels the indices 0 to 7.
func channelBlock(a, b int) []byte {
	return le.AppendUint64(nil, uint64(uint8(a))|uint64(uint8(b))<<8|0o76543210<<16)
}

func TestRGTCPalettes(t *testing.T) {
	eight, six := []byte{140, 70, 130, 120, 110, 100, 90, 80}, []byte{50, 100, 60, 70, 80, 90, 0, 255}
	grey := decoded(channelBlock(140, 70), asset.BC4, 4, 2)
	two := decoded(append(channelBlock(140, 70), channelBlock(50, 100)...), asset.BC5, 4, 2)
	for i := range 8 {
		assert.Equal(t, []byte{eight[i], eight[i], eight[i], 255}, grey[4*i:][:4])
		assert.Equal(t, []byte{eight[i], six[i], 0, 255}, two[4*i:][:4])
	}
}

func TestSignedRGTCPalettes(t *testing.T) {
	eight, six := []float32{13, -127, -7, -27, -47, -67, -87, -107}, []float32{-50, 50, -30, -10, 10, 30, -127, 127}
	grey := decoded(channelBlock(13, -128), asset.BC4Signed, 4, 2)
	two := decoded(append(channelBlock(13, -128), channelBlock(-50, 50)...), asset.BC5Signed, 4, 2)
	pixel := func(halves []byte, i int) (p []float32) {
		for c := range 4 {
			p = append(p, 127*half.Float32(le.Uint16(halves[8*i+2*c:])))
		}
		return p
	}
	for i := range 8 {
		assert.InDeltaSlice(t, []float32{eight[i], eight[i], eight[i], 127}, pixel(grey, i), 0.04)
		assert.InDeltaSlice(t, []float32{eight[i], six[i], 0, 127}, pixel(two, i), 0.04)
	}
}

func TestPackUndoesUnpack(t *testing.T) {
	for rest := randomBytes(1 << 16); len(rest) > 0; rest = rest[16:] {
		block, again := rest[:16], make([]byte, 16)
		if block[0] != 0 {
			var b bc7Block
			b.unpack(block)
			b.pack(again)
			require.Equal(t, block, again)
		}
		if b := new(bc6hBlock); b.unpack(block, false) {
			b.pack(again)
			require.Equal(t, block, again)
		}
	}
}
