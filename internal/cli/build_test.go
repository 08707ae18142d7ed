package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBuild(t *testing.T) {
	project(t)
	write(t, "src/notes.psd", "")
	write(t, "src/.DS_Store", "")
	require.Regexp(t, `^a\.pak: 6 assets, .* from 5 sources; skipped 1 dot file, 1 file of unknown type\n$`, succeeds(t, "build -o a.pak src"))
	result := decode[object](t, succeeds(t, "build src/hall.scene -o a.pak --jobs 1 --json"))
	require.Subset(t, result, object{"converted": 4.0, "cached": 0.0, "failed": 0.0})

	succeeds(t, "build src/tri.obj --root . -o a.pak")
	require.Contains(t, succeeds(t, "ls a.pak"), " src/tri.obj\n")
}

func TestBuildWithAProfileFile(t *testing.T) {
	project(t)
	write(t, "tiny.profile", `(profile (from desktop) (texture (max-side 4) (format bc3)))`)
	succeeds(t, "build game.pak --profile tiny.profile -o a.pak")
	require.Subset(t, decode[object](t, succeeds(t, "info a.pak paint.png --json"))["details"], object{"width": 4.0, "mips": 3.0, "format": "BC3"})

	write(t, "bad.profile", `(profile (texture (max-side huge)))`)
	fails(t, "build src --profile bad.profile -o a.pak", failed, "bad.profile:1:29: ")
	fails(t, "build src --profile gone.profile -o a.pak", failed, "gone.profile: ")
}

func TestBuildFailures(t *testing.T) {
	project(t)
	fails(t, "build gone -o a.pak", failed, "gone: ")
	fails(t, "build src --root gone -o a.pak", failed, "the project root gone: ")
	fails(t, "build src -o gone/a.pak", failed, "cannot write gone/a.pak")
	fails(t, "build src -o src/tri.obj", failed, "would overwrite")

	before := read(t, "game.pak")
	write(t, "src/beep.wav", beep[:20])
	write(t, "src/red.material", "(material\n  (roughnes 1))")
	fails(t, "build src -o game.pak", failed, "\nred.material:2:4: ")
	r := quarry(t, "build", "src", "-o", "game.pak", "--json")
	require.Equal(t, failed, r.status)
	require.Subset(t, decode[object](t, r.stdout), object{"converted": 3.0, "failed": 2.0})
	require.Equal(t, before, read(t, "game.pak"))
}

func TestWarningsGoToStderr(t *testing.T) {
	project(t)
	write(t, "src/tri.obj", "mtllib gone.mtl\nusemtl a\n"+read(t, "src/tri.obj"))
	r := quarry(t, "check", "src")
	require.Equal(t, reply{done, "ok: 6 assets from 5 sources\n", r.stderr}, r)
	require.Regexp(t, `^warning: tri\.obj.*gone\.mtl`, r.stderr)
}

func TestCheck(t *testing.T) {
	project(t)
	write(t, "src/hall.scene", `(scene (transform "t" (mesh "tri.obj#mesh/Sale")))`)
	fails(t, "check src", failed, `hall.scene:1:29: tri.obj has no part "mesh/Sale": did you mean "mesh/Sail"?`+"\n1 of 5 sources failed\n")
}

func TestFmt(t *testing.T) {
	project(t)
	const messy = "\uFEFF(MATERIAL ; keep me\r\n\t(Roughness .50))"
	write(t, "a.material", messy)
	write(t, "quarry.project", `(project (IGNORE "*.PSD"))`)
	write(t, "bad.scene", "(scene\n (")

	r := quarry(t, "fmt", "--check", "a.material", "src/hall.scene")
	require.Equal(t, reply{failed, "a.material\n", r.stderr}, r)
	require.Equal(t, messy, read(t, "a.material"))

	r = quarry(t, "fmt", "bad.scene", "a.material", "quarry.project")
	require.Equal(t, reply{failed, "a.material\nquarry.project\n", r.stderr}, r)
	require.Contains(t, r.stderr, "bad.scene:2:")
	require.Equal(t, "(scene\n (", read(t, "bad.scene"))
	require.Equal(t, "(material ; keep me\n  (roughness 0.5)\n)\n", read(t, "a.material"))
	require.Empty(t, succeeds(t, "fmt a.material quarry.project"))

	fails(t, "fmt src/tri.obj", failed, "not one of Quarry's text files")
	fails(t, "fmt gone.scene", failed, "gone.scene: ")
}
