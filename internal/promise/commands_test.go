package promise

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/cli"
)

func run(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var results, messages strings.Builder
	program := cli.Program{Stdout: &results, Stderr: &messages, Cache: func() (string, error) { return t.TempDir(), nil }}
	status = program.Run(t.Context(), args)
	return status, results.String(), messages.String()
}

func quarry(t *testing.T, args ...string) string {
	t.Helper()
	status, stdout, stderr := run(t, args...)
	require.Zero(t, status, "%v: %s%s", args, stdout, stderr)
	return stdout
}

var (
	commandList = regexp.MustCompile(`(?s)\nCommands:\n(.*?)(\n\n|$)`)
	commandName = regexp.MustCompile(`(?m)^  ([a-z]+( [a-z]+)?)  `)
	flagNames   = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+=?)`)
)

func TestCommands(t *testing.T) {
	var all facts
	for _, command := range commandName.FindAllStringSubmatch(commandList.FindString(quarry(t, "--help")), -1) {
		for _, flag := range flagNames.FindAllStringSubmatch(quarry(t, append(strings.Fields(command[1]), "--help")...), -1) {
			all.add("%s %s", command[1], flag[2])
			if flag[1] != "" {
				all.add("%s %s", command[1], flag[1])
			}
		}
	}

	work := t.TempDir()
	require.NoError(t, os.CopyFS(work, os.DirFS(v1(""))))
	t.Chdir(work)
	lines := []string{
		"build sources -o new.pak --explain --stats", "check sources", "cache", "run game.pak --frames 1", "ls game.pak",
		"info game.pak", "export game.pak hall.scene -o hall.obj", "verify game.pak", "fmt sources/lamp.prefab",
		"why game.pak oak.material", "diff game.pak patch.pak", "scan sources", "manifest sources", "manifest sources --verify",
		"mv sources/oak.frag sources/ash.frag", "mv sources/beep.wav sources/bell.wav",
		"build sources/hall.scene --root sources -o hall.pak", "info hall.pak", "diff game.pak hall.pak", "info patch.pak --base game.pak",
	}
	for _, fact := range readFacts(t, "holds/game.txt") {
		if name, _, ok := strings.Cut(fact, " is the "); ok && !strings.Contains(name, " ") {
			lines = append(lines, "info game.pak "+name)
		}
	}
	for _, line := range lines {
		var result any
		words := strings.Fields(line)
		require.NoError(t, json.Unmarshal([]byte(quarry(t, append(words, "--json")...)), &result))
		all.addJSON(words[0]+" --json ", result)
	}
	for _, line := range []string{"ls game.pak", "ls missing.pak", "ls --missing", "fmt --check sources/hall.scene"} {
		status, _, _ := run(t, strings.Fields(line)...)
		all.add("%s exits with %d", line, status)
	}
	keep(t, "commands.txt", all)
}

// addJSON lists the fields of a value, but not the names of users' properties.
func (f *facts) addJSON(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		if f.add("%s is an object", path); !strings.HasSuffix(path, ".props") {
			for name, field := range value {
				f.addJSON(path+"."+name, field)
			}
		}
	case []any:
		f.add("%s is an array", path)
		for _, item := range value {
			f.addJSON(path+"[]", item)
		}
	case float64:
		f.add("%s is a number", path)
	default:
		f.add("%s is a %T", path, value)
	}
}
