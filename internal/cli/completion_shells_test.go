//go:build unix

package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/dbtest"
	"github.com/quarry/quarry/internal/testenv"
	"github.com/quarry/quarry/serialize/pak"
)

// TestMain lets a shell run the tests' own program as quarry. It completes, and
// otherwise shows the arguments that it was given.
func TestMain(m *testing.M) {
	switch {
	case filepath.Base(os.Args[0]) != "quarry":
		m.Run()
	case len(os.Args) > 1 && os.Args[1] == completeArgument:
		os.Exit(Main(Program{}))
	default:
		fmt.Printf("ran %q.\n", os.Args[1:])
	}
}

func TestCompletionInShells(t *testing.T) {
	if testing.Short() {
		t.Skip("each key starts a process")
	}
	const awkward = "odd: it's \"a\" $(touch ran) `touch ran`; *?[x] {a,b} ! ~ & é.txt"
	self, err := os.Executable()
	require.NoError(t, err)
	home := t.TempDir()
	t.Chdir(home)
	for _, folder := range []string{"bin", "my assets", "functions"} {
		require.NoError(t, os.Mkdir(folder, 0o777))
	}
	require.NoError(t, os.Symlink(self, "bin/quarry"))
	require.NoError(t, pak.WriteFile("my game.pak", pak.Raw,
		dbtest.Data(awkward, nil), dbtest.Data("hut.glb#mesh/Top Floor", nil), dbtest.Data("hut\x1b[2J", nil)))
	write(t, "functions/_quarry", succeeds(t, "completion zsh"))

	for name, shell := range map[string]struct{ command, setUp string }{
		"bash":          {"bash --norc", "source script.bash"},
		"zsh":           {"zsh -f", "autoload compinit; compinit -uD; source script.zsh"},
		"zsh, autoload": {"zsh -f", "fpath+=(~/functions); autoload compinit; compinit -uD"},
		"fish":          {"fish --no-config", "set fish_autosuggestion_enabled 0; source script.fish"},
	} {
		t.Run(name, func(t *testing.T) {
			args := strings.Fields(shell.command)
			write(t, "script."+args[0], succeeds(t, "completion "+args[0]))
			command := exec.Command(testenv.Tool(t, args[0]), args[1:]...)
			command.Env = []string{"HOME=" + home, "PATH=" + home + "/bin:" + os.Getenv("PATH"), "TERM=xterm", "LANG=C.UTF-8"}
			keys, err := pty.StartWithSize(command, &pty.Winsize{Rows: 50, Cols: 200})
			require.NoError(t, err)
			t.Cleanup(func() { keys.Close(); _ = command.Process.Kill(); _ = command.Wait() })
			var screen transcript
			go io.Copy(&screen, keys) //nolint:errcheck // it ends with the terminal
			enter := func(typed string, want ...string) {
				t.Helper()
				_, err := keys.WriteString(typed + "\n")
				require.NoError(t, err)
				screen.expect(t, fmt.Sprintf("ran %q.", want))
			}

			enter(shell.setUp+"; quarry ready", "ready")
			enter("quarry bui\t--expl\t--profile des\t", "build", "--explain", "--profile", "desktop")
			enter("quarry check --profile=lo\t", "check", "--profile=low")
			enter("quarry ls my\\ g\t--base=my\\ g\t", "ls", "my game.pak", "--base=my game.pak")
			enter("quarry scan my\tx", "scan", "my assets/x")
			enter("~/bin/quarry info 'my game.pak' hu\t", "info", "my game.pak", "hut.glb#mesh/Top Floor")
			for _, start := range []string{"od", `odd:\ i`, "'od", `"odd: i`} {
				enter("quarry why my\\ game.pak "+start+"\t", "why", "my game.pak", awkward)
			}
			require.NoFileExists(t, "ran")
		})
	}
}
