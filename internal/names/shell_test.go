//go:build unix

package names

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAShellReadsACommandLineBack(t *testing.T) {
	words := []string{"plain/a.png", "", "it's", "a $HOME b", "a*b", "~", `a\"b`, "é\nx", "a;b"}
	out, err := exec.Command("sh", "-c", CommandLine(append([]string{"printf", "%s|"}, words...)...)).Output()
	require.NoError(t, err)
	require.Equal(t, strings.Join(words, "|")+"|", string(out))
}
