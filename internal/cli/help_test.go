package cli

import (
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	example := regexp.MustCompile(`(?m)^    (?:.* \| )?quarry ([^>\n]*)`)
	overview, manual := succeeds(t, "--help"), read(t, "../../docs/commands.md")
	for _, command := range (Program{}).parser(new(commands), nil).Model.Children {
		assert.Contains(t, overview, "\n  "+command.Name+" ")
		assert.Regexp(t, "\\| \\[`"+command.Name+"[ `]", manual)
		shown := 0
		for _, match := range example.FindAllStringSubmatch(succeeds(t, command.Name+" --help"), -1) {
			parsed, err := Program{}.parser(new(commands), nil).Parse(splitLine(strings.TrimSpace(match[1])).words)
			require.NoError(t, err, match[0])
			if parsed.Selected().Name == command.Name {
				shown++
			}
		}
		assert.Positive(t, shown, "%s has no example", command.Name)
	}
}

func TestVersion(t *testing.T) {
	require.Regexp(t, `^quarry \S+, pak format \d+\n$`, succeeds(t, "--version"))

	ours, engine := debug.Module{Path: modulePath, Version: "v0.3.0"}, debug.Module{Path: "example.com/game", Version: "v9.0.0"}
	assert.Equal(t, "v0.3.0", moduleVersion(&debug.BuildInfo{Main: ours}))
	assert.Equal(t, "v0.3.0", moduleVersion(&debug.BuildInfo{Main: engine, Deps: []*debug.Module{&ours}}))
	ours.Replace = &debug.Module{Path: "../quarry", Version: "(devel)"}
	assert.Equal(t, "(devel)", moduleVersion(&debug.BuildInfo{Main: engine, Deps: []*debug.Module{&ours}}))
}
