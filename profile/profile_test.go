package profile_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/profile"
	"github.com/quarry/quarry/serialize/sexpr"
)

func ExampleParse() {
	p, err := profile.Parse("handheld.profile", []byte(`
		(profile (from low)
		  (texture (max-side 512))
		  (budget (gpu-memory 256MiB) (read-rate 80Mbps) (texture-quality low)))`))
	fmt.Println(p.Cooking.Texture.MaxSide, p.Cooking.Texture.Mips, p.Budget.GPUMemory, p.Budget.ReadRate, err)
	fmt.Printf("%d %+v\n", p.Budget.Quality.SkippedMips(), p.Budget.Quality.Filtering())
	// Output:
	// 512 true 256.0 MiB 80000000 <nil>
	// 2 {Trilinear:false Anisotropy:1}
}

func ExampleProfile_Format() {
	text, _ := profile.Desktop().Format()
	fmt.Print(string(text))
	// Output:
	// (profile
	//   (texture (mips) (compression best))
	//   (mesh (optimize) (compact) (levels 3))
	//   (compression lz4)
	//   (budget (cpu-memory 4gib) (gpu-memory 4gib) (triangles 20000000) (frame-time 16667us))
	// )
}

func TestTextRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		flag := func() bool { return rapid.Bool().Draw(t, "flag") }
		upTo := func(most int64) int64 { return rapid.Int64Range(0, most).Draw(t, "number") }
		p := profile.Profile{
			Cooking: profile.Cooking{
				Texture: profile.Texture{
					Mips: flag(), Compression: profile.Compression(upTo(2)), MaxSide: int(upTo(1 << 14)),
					Format: asset.PixelFormat(upTo(int64(asset.BC7))), ColorSpace: profile.ColorSpace(upTo(2)),
					NormalMap: flag(), AlphaCutoff: float32(upTo(255)) / 255,
				},
				Mesh: profile.Mesh{Optimize: flag(), Compact: flag(), Levels: int(upTo(16))},
				LZ4:  flag(),
			},
			Locked: flag(),
			Budget: profile.Budget{
				CPUMemory: profile.Bytes(upTo(1 << 50)), GPUMemory: profile.Bytes(upTo(4096)) * profile.MiB, Triangles: upTo(1 << 40),
				ReadRate: upTo(1e4) * 1e6, Workers: int(upTo(64)), FrameTime: time.Duration(upTo(1e9)), Quality: profile.Quality(upTo(3)),
			},
		}
		text, err := p.Format()
		require.NoError(t, err)
		back, err := profile.Parse("p.profile", text)
		require.NoError(t, err)
		require.Equal(t, p, back)
		canonical, err := sexpr.Format("p.profile", text, nil)
		require.NoError(t, err)
		require.Equal(t, string(text), string(canonical))
	})
}

func TestFromGivesEachBuiltin(t *testing.T) {
	for name, want := range map[string]profile.Profile{"editor": profile.Editor(), "DESKTOP": profile.Desktop(), `"low"`: profile.Low()} {
		got, err := profile.Parse("p", []byte("\uFEFF(Profile\r\n\t(FROM "+name+"))\r\n"))
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func TestBadText(t *testing.T) {
	for text, want := range map[string]string{
		``:                                       `p:1:1: the file is empty`,
		`(profile (from dektop))`:                `p:1:16: there is no built-in profile "dektop": did you mean "desktop"?`,
		`(profile (locked) (from low))`:          `(from) must come first`,
		`(profile (texture (mip)))`:              `did you mean "mips"?`,
		`(profile (texture (alpha-cutoff 2)))`:   `p:1:33: an alpha cutoff must be from 0 to 1`,
		`(profile (budget (cpu-memory 4GiBs)))`:  `p:1:30: "4GiBs" is not a size`,
		`(profile (budget (cpu-memory -1MiB)))`:  `is not a size`,
		`(profile (budget (cpu-memory 1e30)))`:   `is not a size`,
		`(profile (budget (frame-time 16)))`:     `is not a time`,
		`(profile (budget (read-rate 100MiB)))`:  `is not a bit rate`,
		`(profile (mesh (levels 1) (levels 2)))`: `levels`,
	} {
		_, err := profile.Parse("p", []byte(text))
		require.ErrorContains(t, err, want, text)
	}
}

func TestFormatRefusesWhatParseWould(t *testing.T) {
	_, err := profile.Profile{Budget: profile.Budget{CPUMemory: -1}}.Format()
	require.ErrorContains(t, err, "is not a size")
	_, err = profile.Profile{Budget: profile.Budget{Quality: 9}}.Format()
	require.ErrorContains(t, err, "unknown")
}

func TestBytes(t *testing.T) {
	for text, want := range map[string]profile.Bytes{"4096": 4096, "64MiB": 64 << 20, "64 mib": 64 << 20, "1.5GB": 15e8, ".5KiB": 512} {
		var got profile.Bytes
		require.NoError(t, got.UnmarshalText([]byte(text)))
		require.Equal(t, want, got)
	}
	text, err := (96 * profile.MiB).MarshalText()
	require.NoError(t, err)
	require.Equal(t, "96MiB", string(text))
}

func FuzzParse(f *testing.F) {
	for _, name := range profile.Names() {
		p, _ := profile.Builtin(name)
		text, err := p.Format()
		require.NoError(f, err)
		f.Add(text)
	}
	f.Add([]byte(`(profile (from low) (locked false) (texture (format bc5-signed) (color-space linear) (normal-map) (alpha-cutoff .5))
		(budget (cpu-memory "1.5 GB") (read-rate 8e3kbps) (workers 2) (frame-time 16.7ms) (texture-quality ultra)))`))
	f.Fuzz(func(t *testing.T, text []byte) {
		p, err := profile.Parse("p.profile", text)
		if err != nil {
			require.Regexp(t, `^p\.profile:\d+:\d+: `, err.Error())
			require.Equal(t, err.Error(), names.Printable(err.Error()))
			return
		}
		written, err := p.Format()
		require.NoError(t, err)
		back, err := profile.Parse("p.profile", written)
		require.NoError(t, err)
		require.Equal(t, p, back)
	})
}
