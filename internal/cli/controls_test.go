//go:build linux

package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/serialize/pak"
)

// evil has ESC, CR, BEL, DEL, C1, bidi overrides and a line separator. Only a line feed that
// got through would start a line with FORGED.
const evil = "a\x1b[2J\r\a\x7f\u009b\u202e\u2066\u2028\nFORGED\"'$(b)"

// notUTF8 has the 8-bit form of CSI.
const notUTF8 = evil + "\x9b\xff"

// rude puts controls in its warnings, its errors and its panics.
var rude = &loaders.Loader{Name: evil, Extensions: []string{".rude"}, Load: func(src *loaders.Source) ([]*asset.Draft, error) {
	src.Warnf("%s", notUTF8)
	if string(src.Data) == "panic" {
		panic(notUTF8)
	}
	return nil, fmt.Errorf("%s: %w", notUTF8, errors.Join(errors.New(notUTF8), errors.New("another cause")))
}}

func TestNoCommandLetsAControlThrough(t *testing.T) {
	project(t)
	for _, folder := range []string{evil, "bad", "bad/" + notUTF8} {
		require.NoError(t, os.Mkdir(folder, 0o777))
	}
	scene := fmt.Sprintf(`(scene (transform %[1]s (tags %[1]s) (props (%[1]s %[1]s)) (light point) (prefab %[2]s)))`, literal(evil), literal(evil+".obj"))
	write(t, evil+"/"+evil+".scene", scene)
	write(t, evil+"/"+evil+".obj", "mtllib b\x1b\x9b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\no \x1b\u202e\x9b\nusemtl \a\nf 1 2 3\n")
	write(t, evil+"/"+evil+".txt", "unused")
	write(t, "bad/"+evil+".rude", "")
	write(t, "bad/panic.rude", "panic")
	write(t, "bad/"+notUTF8+".txt", "")
	write(t, "bad/lost.scene", fmt.Sprintf(`(scene (transform "a" (prefab %s)))`, literal(evil)))
	write(t, "bad/word.scene", "(scene (\x1b[2J\u202e))")
	write(t, "bad/a.txt", "")
	write(t, "bad/a.txt.meta", fmt.Sprintf(`(remap %[1]s %[1]s) (part %[2]s)`, literal(evil), literal("mesh/"+evil)))
	write(t, "list.sha256", `\`+strings.Repeat("00", 32)+"  "+strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(evil)+".gone\n")
	require.NoError(t, os.Symlink("/"+notUTF8, "bad/link.txt"))
	drafts := dbtest.Text(t, evil+".scene", fmt.Sprintf(`(scene (transform %s (light point)))`, literal(evil)))
	drafts[0].Props = drafts[0].Props.With(evil, evil)
	foreign := (&asset.Draft{Type: evil, Version: 1, Record: make([]byte, 8), Deps: []asset.Dep{asset.Named(evil + ".gone")}}).As(asset.Named(evil + ".x"))
	forged, good, main := dbtest.Pak(t, pak.Raw, append(drafts, foreign)...), evil+".pak", evil+".scene"

	covered := map[string]bool{}
	for _, args := range [][]string{
		{"build", evil, "-o", good, "--explain", "--stats"}, {"build", "bad", "-o", "bad.pak", "--stats"}, {"build", forged, "-o", "bad.pak"},
		{"build", "src", "-o", notUTF8 + "/a.pak"}, {"build", "src", "--patch-of", good, "-o", "patch.pak"}, {"build", "src", "-o", "a.pak", "--farm", notUTF8},
		{"check", evil}, {"check", "bad"}, {"check", notUTF8}, {"check", "src", "--root", notUTF8}, {"check", "src", "--profile", notUTF8 + ".profile"},
		{"run", good, "--frames=1", "--trace", notUTF8 + "/t"}, {"run", good, "--scene", notUTF8}, {"run", "patch.pak"},
		{"ls", good}, {"ls", forged}, {"ls", notUTF8}, {"info", good}, {"info", forged}, {"info", good, main}, {"info", forged, main},
		{"info", forged, evil + ".x"}, {"info", good, notUTF8}, {"info", "patch.pak", "--base", good},
		{"export", good, main, "-o", notUTF8 + ".scene"}, {"export", good, main, "-o", "a.wav"}, {"export", good, main, "-o", notUTF8 + "/a.obj"},
		{"verify", good}, {"verify", forged}, {"why", good, evil + ".obj"}, {"diff", "game.pak", good}, {"diff", forged, good},
		{"fmt", "--check", evil + "/" + main}, {"fmt", "bad/word.scene", notUTF8 + ".prefab"}, {"scan", evil}, {"scan", "bad"}, {"scan", "src", "--type", notUTF8},
		{"mv", "-n", "--root", evil, evil + "/" + evil + ".obj", evil + "/b" + evil + ".obj"}, {"mv", "--root=src", "src/" + evil, "src/b"},
		{"manifest", evil}, {"manifest", evil, "--verify", "--file=list.sha256"}, {"manifest", "bad"},
		{"console", good, "--scene", main}, {"console", notUTF8}, {"inspect", good, "--listen", "127.0.0.1:0", "--scene", notUTF8},
		{"watch", notUTF8}, {"cache"}, {"calibrate", "--disk", notUTF8}, {"completion", notUTF8}, {notUTF8}, {"ls", "--" + notUTF8},
		{"farm", "--listen", "127.0.0.1:0", "--dir", "store", "--farm-token-file", notUTF8}, {"worker", "--farm", "nats://127.0.0.1:1", "--farm-token-file", notUTF8},
	} {
		covered[args[0]] = true
		for _, args := range [...][]string{args, append(slices.Clone(args), "--json")} {
			var output strings.Builder
			p := Program{Stdin: strings.NewReader("ls\ntree\n" + evil), Stdout: &output, Stderr: &output, Loaders: loaders.Set{rude}}
			if args[0] == "cache" {
				p.Cache = func() (string, error) { return notUTF8, nil }
			}
			p.Run(t.Context(), args)
			requireHarmless(t, output.String(), args)
			if !slices.Contains(args, "--json") && !slices.Contains(args, "--farm") && !slices.Contains(args, "--patch-of") {
				require.Contains(t, output.String(), "FORGED", "%q must show a name", args)
			}
		}
	}
	for field := range reflect.TypeFor[commands]().Fields() {
		if _, isCommand := field.Tag.Lookup("cmd"); isCommand {
			require.True(t, covered[strings.ToLower(field.Name)], "no case for %s", field.Name)
		}
	}
	requireHarmless(t, (&stage{1, 2, notUTF8}).String(), nil)
	for _, args := range [][]string{{completeArgument, "quarry info " + forged + " "}, {completeArgument, "quarry info " + forged + " a", "a"}} {
		requireHarmless(t, quarry(t, args...).stdout, args)
	}
	require.Equal(t, main, decode[object](t, quarry(t, "info", good, main, "--json").stdout)["name"], "JSON loses nothing")
}

func requireHarmless(t *testing.T, output string, args []string) {
	t.Helper()
	obeyed := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }
	require.True(t, utf8.ValidString(output) && !strings.ContainsFunc(output, obeyed), "%q gives %q", args, output)
	require.NotRegexp(t, `(?m)^(warning: |quarry: )?FORGED`, output, "%q", args)
}

func TestTheCommandThatMendsARenameCanBePasted(t *testing.T) {
	project(t)
	succeeds(t, "manifest src")
	name := "b'; touch pwned; '" + evil + ".obj"
	require.NoError(t, os.Rename("src/tri.obj", "src/"+name))
	_, line, found := strings.Cut(quarry(t, "check", "src").stderr, ": run quarry ")
	require.True(t, found)
	line, _, _ = strings.Cut(line, "\n")
	words, err := exec.Command("bash", "-c", `printf '%s\0' `+line).Output()
	require.NoError(t, err)
	require.NoFileExists(t, "pwned")

	r := quarry(t, strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00")...)
	require.Equal(t, done, r.status, r.stderr)
	require.Equal(t, strings.Count(hall, "\n"), strings.Count(read(t, "src/hall.scene"), "\n"), "the name stays within its strings")
	requireHarmless(t, read(t, "src/hall.scene"), nil)
	succeeds(t, "build src --profile editor -o moved.pak")
	require.Len(t, decode[diffResult](t, succeeds(t, "diff game.pak moved.pak --json")).Added, 0)
}
