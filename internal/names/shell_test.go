//go:build unix

package names

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAShellReadsACommandLineBack(t *testing.T) {
	words := []string{"plain/a.png", "", "it's", "a $HOME b", "a*b", "~", `a\"b`, "a;b", `a\'; echo b; '\`, "=ls", "é\nx", "-\x1b[2J'; echo b; '\u202e\xff7%s\\"}
	for shell, words := range map[string][]string{"sh": words, "fish": words, "zsh": words, "bash": append([]string{"a\n\n"}, words...)} {
		if _, err := exec.LookPath(shell); err != nil && shell != "sh" {
			continue
		}
		line := CommandLine(append([]string{"printf", "%s|"}, words...)...)
		require.Equal(t, line, Printable(line))
		out, err := exec.Command(shell, "-c", line).Output()
		require.NoError(t, err, shell)
		require.Equal(t, strings.Join(words, "|")+"|", string(out), shell)
	}
}

func TestPowerShellIsGivenControlsByNumber(t *testing.T) {
	require.Equal(t, `'it''s'`, quoteForPowerShell("it's"))
	require.Equal(t, `('a''c' + [char]::ConvertFromUtf32(27) + 'b')`, quoteForPowerShell("a'c\x1bb"))
}
