package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatIsOffered(t *testing.T) {
	project(t)
	t.Setenv("HOME", ".")
	t.Setenv("USERPROFILE", ".")
	for line, want := range map[string]string{
		"quarry c":                             "none check cache console calibrate completion",
		"quarry --json ver":                    "none verify",
		"quarry build src --pa":                "none --patch-of",
		"quarry build src --js":                "none --json",
		"quarry build -- --js":                 "files",
		"quarry build a b ":                    "files",
		"quarry build --explain --profile ":    "files editor desktop low",
		"quarry build --profile=l":             "files --profile=low",
		"quarry build --root ":                 "folders",
		"quarry build -j ":                     "none",
		"quarry build --nonsense=":             "none",
		"quarry cache ":                        "none show prune clear",
		"quarry cache prune ":                  "none",
		"quarry scan . --type Tex":             "none Texture",
		"quarry info game.pak tri.obj#m":       "none tri.obj#mesh/Sail",
		"quarry export -o a.png ~/game.pak p":  "none paint.png",
		"quarry why gone --base='game.pak' be": "none beep.wav",
		"quarry info src/beep.wav ":            "none",
		"quarry run src game.pak --scene ":     "none hall.scene tri.obj",
	} {
		r := quarry(t, completeArgument, line, line[strings.LastIndex(line, " ")+1:])
		assert.Equal(t, reply{done, strings.ReplaceAll(want, " ", "\n") + "\n", ""}, r, line)
	}
}

// A new flag or argument must either be completed, or be of a kind that is listed here.
func TestEveryValueIsCompletedOrCannotBe(t *testing.T) {
	needPaks := []string{"ASSET", "SCENE"}
	free := []string{"N", "SIZE", "TIME", "NAME", "URL", "HOST:PORT", "[HOST]:PORT"}
	for _, command := range (Program{}).parser(new(commands), nil).Model.Children {
		values := command.Positional
		for _, flag := range command.Flags {
			values = append(values, flag.Value)
		}
		for _, v := range values {
			if o := (Program{}).offerValues(v, nil); !v.IsBool() && o.paths == noPaths && o.choices == nil {
				assert.Contains(t, append(free, needPaks...), kindOf(v), "%s %s", command.Name, v.Name)
			}
		}
	}
}
