package cli

import (
	"regexp"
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
	require.Equal(t, succeeds(t, "--version"), succeeds(t, "version"))
}

func TestHelpIsAlsoAWord(t *testing.T) {
	require.Equal(t, succeeds(t, "--help"), succeeds(t, "help"))
	require.Equal(t, succeeds(t, "ls --help"), succeeds(t, "help ls"))
}
