// Package manifest records the SHA-256 of each file of a tree, as sha256sum does.
package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/quarry/quarry/internal/names"
)

// FileName is what a tree's manifest is called, unless the user says otherwise.
const FileName = "quarry.sha256"

// A Sum is the SHA-256 of a file.
type Sum [sha256.Size]byte

// A Manifest has the sums of files by their paths from the root, with forward slashes.
type Manifest map[string]Sum

var (
	escape   = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)
	unescape = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r")
)

// Bytes returns the manifest's text, in order of path.
func (m Manifest) Bytes() (text []byte) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		spelled := escape.Replace(name)
		if spelled != name {
			text = append(text, '\\')
		} else if name == "-" { // which sha256sum takes for its standard input
			spelled = "./-"
		}
		text = fmt.Appendf(text, "%x  %s\n", m[name], spelled)
	}
	return text
}

// Parse reads a manifest, which messages call file. It refuses a path that is absolute or has "..".
func Parse(file string, text []byte) (Manifest, error) {
	m, number := Manifest{}, 0
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\uFEFF"))) {
		number++
		if err := m.parseLine(strings.TrimRight(string(line), "\r\n")); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", names.Printable(file), number, err)
		}
	}
	if len(m) == 0 {
		return nil, fmt.Errorf("%s: it lists no file", names.Printable(file))
	}
	return m, nil
}

func (m Manifest) parseLine(line string) error {
	if strings.TrimSpace(line) == "" || line[0] == '#' {
		return nil
	}
	line, escaped := strings.CutPrefix(line, `\`)
	digits, name, _ := strings.Cut(line, " ")
	sum, err := hex.DecodeString(digits)
	if err != nil || len(sum) != sha256.Size || len(name) < 2 || name[0] != ' ' && name[0] != '*' {
		return errors.New("this is not 64 hexadecimal digits, two spaces and a path")
	}
	if name = strings.TrimPrefix(name[1:], "./"); escaped {
		name = unescape.Replace(name)
	}
	if !fs.ValidPath(name) || name == "." {
		return fmt.Errorf("%s is not a plain path under the root", names.Printable(name))
	}
	if _, again := m[name]; again {
		return fmt.Errorf("%s is listed twice", names.Printable(name))
	}
	m[name] = Sum(sum)
	return nil
}

// A Difference is how a tree differs from its manifest. Each list is in order of path.
type Difference struct {
	Changed, Missing, Added []string
	Renamed                 []Rename // these are neither missing nor added
}

// A Rename is a missing file, and the only new one that has its content.
type Rename struct{ Old, New string }

// Compare returns what has happened between m and now.
func (m Manifest) Compare(now Manifest) (d Difference) {
	gone, come := m.only(now), now.only(m)
	renamed := func(sum Sum) bool { return len(gone[sum]) == 1 && len(come[sum]) == 1 }
	for _, name := range slices.Sorted(maps.Keys(m)) {
		switch sum, present := now[name]; {
		case !present && renamed(m[name]):
			d.Renamed = append(d.Renamed, Rename{name, come[m[name]][0]})
		case !present:
			d.Missing = append(d.Missing, name)
		case sum != m[name]:
			d.Changed = append(d.Changed, name)
		}
	}
	for sum, list := range come {
		if !renamed(sum) {
			d.Added = append(d.Added, list...)
		}
	}
	slices.Sort(d.Added)
	return d
}

// only returns, by their sums, the paths that other lacks.
func (m Manifest) only(other Manifest) map[Sum][]string {
	paths := map[Sum][]string{}
	for name, sum := range m {
		if _, shared := other[name]; !shared {
			paths[sum] = append(paths[sum], name)
		}
	}
	return paths
}
