//go:build cgo && linux

package capi

import (
	"context"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/internal/testenv"
)

const strict = "-Wall -Wextra -pedantic -Werror -Wshadow"

// shell runs a command line in a folder, and returns what it printed.
func shell(t *testing.T, folder, line string, environment ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, "sh", "-ec", line)
	command.Dir, command.Env, command.WaitDelay = folder, append(os.Environ(), environment...), time.Second
	out, err := command.CombinedOutput()
	assert.NoError(t, err, "%s\n%s", line, out)
	return string(out)
}

// submatches returns the first group of each match.
func submatches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func declared(t *testing.T) []string {
	return submatches(`(?m)^(?:const )?\w+ \*?(quarry_\w+)\(`, read(t, "quarry.h"))
}

func TestTheLibrary(t *testing.T) {
	if testing.Short() {
		t.Skip("building the library is too slow for -short")
	}
	for _, tool := range []string{"make", "nm", "cc", "c++", "pkg-config"} {
		testenv.Tool(t, tool)
	}
	checkout, err := filepath.Abs(root)
	require.NoError(t, err)
	for _, pattern := range []string{"Makefile", "cmd/libquarry/*", "examples/c*/*", "internal/capi/testdata/*.[ch]", "internal/capi/testdata/plugin/*"} {
		paths, _ := filepath.Glob(filepath.Join(checkout, pattern))
		for _, path := range paths {
			read(t, path) // so that go test knows what the result depends on
		}
	}

	// The user's folder has the library as it ships, moved from where it was built.
	user := t.TempDir()
	var build sync.WaitGroup
	build.Go(func() {
		shell(t, checkout, `make lib LIB="$TO/built"; mkdir "$TO/bin"; mv "$TO/built" "$TO/bin/lib"`, "TO="+user)
	})
	paks := writePaks(t)
	if build.Wait(); t.Failed() {
		return
	}
	require.NoError(t, os.Symlink(filepath.Join(paks, "level.pak"), filepath.Join(user, "bin/demo.pak")))
	require.NoError(t, os.Symlink(filepath.Join(checkout, "examples"), filepath.Join(user, "examples")))
	libraries := filepath.Join(user, "bin/lib/lib")
	t.Setenv("PKG_CONFIG_PATH", filepath.Join(libraries, "pkgconfig"))
	manual := read(t, filepath.Join(checkout, "docs/c.md"))

	t.Run("exports", func(t *testing.T) { checkExports(t, filepath.Join(libraries, "libquarry.so")) })

	t.Run("the static library's names", func(t *testing.T) {
		ofGo := regexp.MustCompile(`cgo|crosscall|^fatalf$`)
		names := submatches(`(?m)^\w+ [A-Z] (\S+)$`, shell(t, libraries, "nm -g --defined-only libquarry.a"))
		require.Contains(t, names, "quarry_open")
		for _, name := range slices.DeleteFunc(names, ofGo.MatchString) {
			assert.Regexp(t, "^(lib)?quarry_", name)
		}
	})

	t.Run("as a plug-in", func(t *testing.T) {
		said := shell(t, paks, `cc -std=c99 `+strict+` -o host "$SOURCE" $(pkg-config --cflags quarry) -ldl; ./host "$LIBRARY"`,
			"SOURCE="+filepath.Join(checkout, "internal/capi/testdata/plugin/host.c"), "LIBRARY="+filepath.Join(libraries, "libquarry.so"))
		assert.Equal(t, "the database is closed\n", said)
	})

	t.Run("the header alone", func(t *testing.T) {
		for _, compiler := range []string{"cc -xc -std=c99", "cc -xc -std=c17", "c++ -xc++ -std=c++11", "c++ -xc++ -std=c++17"} {
			shell(t, user, "echo '#include <quarry.h>' | "+compiler+" "+strict+" -Wconversion -fsyntax-only $(pkg-config --cflags quarry) -")
		}
		packed := shell(t, user, "! cc -xc -fpack-struct=4 -fsyntax-only bin/lib/include/quarry.h")
		assert.Contains(t, packed, "quarry_needs_natural_64_bit_layout")
	})

	t.Run("the manual's commands", func(t *testing.T) {
		sessions := submatches("(?ms)^```console\n(.*?)^```", manual)
		require.Len(t, sessions, 2)
		for _, session := range sessions {
			commands := strings.Join(submatches(`(?m)^\$ (.*)\n`, session), "\n")
			commands = strings.ReplaceAll(commands, " -std=", " "+strict+" -std=")
			assert.Equal(t, regexp.MustCompile(`(?m)^\$ .*\n`).ReplaceAllString(session, ""), shell(t, user, commands))
		}
		assert.NotContains(t, needs(t, filepath.Join(user, "bin/walk")), "libquarry.so.1")
		assert.Contains(t, needs(t, filepath.Join(user, "bin/stream")), "libquarry.so.1")
	})

	t.Run("the manual's code", func(t *testing.T) {
		blocks := submatches("(?ms)^```c\n(.*?)^```", manual)
		require.NotEmpty(t, blocks)
		for i, block := range blocks {
			name := "block" + strconv.Itoa(i) + ".c"
			require.NoError(t, os.WriteFile(filepath.Join(user, name), []byte("#include <quarry.h>\n#include <stdio.h>\n"+block), 0o600))
			shell(t, user, "cc -std=c99 "+strict+" -fsyntax-only $(pkg-config --cflags quarry) "+name)
		}
	})

	t.Run("the test program", func(t *testing.T) {
		shell(t, paks, `cc -std=c99 `+strict+` -g -pthread -o check "$SOURCE"/*.c $(pkg-config --cflags --libs quarry)`,
			"SOURCE="+filepath.Join(checkout, "internal/capi/testdata"))
		t.Chdir(paks)
		want := map[string]string{"transcript": transcript(t)}
		// A collection at every chance, and freed memory that is overwritten, show what C must not keep.
		environment := []string{"LD_LIBRARY_PATH=" + libraries, "GOGC=5", "GODEBUG=cgocheck=1,clobberfree=1", "MALLOC_PERTURB_=165"}
		parts := strings.Fields(shell(t, paks, "./check", environment...))
		require.Contains(t, parts, "transcript")
		for _, part := range parts {
			t.Run(part, func(t *testing.T) {
				assert.Equal(t, want[part], shell(t, paks, "exec timeout 120 ./check "+part, environment...))
			})
		}
	})
}

func needs(t *testing.T, program string) []string {
	f, err := elf.Open(program)
	require.NoError(t, err)
	defer f.Close()
	libraries, err := f.ImportedLibraries()
	require.NoError(t, err)
	return libraries
}

func checkExports(t *testing.T, library string) {
	f, err := elf.Open(library)
	require.NoError(t, err)
	defer f.Close()
	soname, err := f.DynString(elf.DT_SONAME)
	require.NoError(t, err)
	assert.Equal(t, []string{"libquarry.so.1"}, soname)
	symbols, err := f.DynamicSymbols()
	require.NoError(t, err)
	var exported []string
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF {
			exported = append(exported, s.Name)
		}
	}
	assert.ElementsMatch(t, declared(t), exported)
}

func TestEveryFunctionIsTriedOnAClosedDatabase(t *testing.T) {
	refusals, _, _ := strings.Cut(read(t, "testdata/misuse.c"), "void check_handles")
	tried := append(submatches(`REFUSED\((quarry_\w+)\(db`, refusals), "quarry_close")
	slices.Sort(tried)
	assert.ElementsMatch(t, submatches(`(quarry_\w+)\(quarry_db db`, read(t, "quarry.h")), slices.Compact(tried))
}

func TestEveryFunctionTakesTheLockThatTheHeaderStates(t *testing.T) {
	source := sources(t)
	marks := map[string]string{"anyTime": "any", "shared": "shared", "listing": "shared", "exclusive": "exclusive", "steer": "exclusive", "closing": "exclusive"}
	for _, name := range declared(t) {
		stated := submatches(`\[(\w+)\] \*/\n[^(\n]*\b`+name+`\(`, read(t, "quarry.h"))
		taken := submatches(`func `+name+`\(id C.quarry_db.*\n\treturn (?:\w+\(id, )?(anyTime|shared|exclusive|closing|listing|steer)`, source)
		assert.Equal(t, []string{marks[append(taken, "anyTime")[0]]}, stated, name)
	}
}
