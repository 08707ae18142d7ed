//go:build cgo

package capi

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPointerToGosMemoryIsNotDelivered(t *testing.T) {
	type list struct {
		count int
		items unsafe.Pointer
	}
	l := loans{copies: map[string]*loan{}}
	defer l.free()
	var to list
	lent := list{4, l.lend("text")}
	assert.Zero(t, testing.AllocsPerRun(10, func() { deliver(&to, lent) }))
	assert.Equal(t, lent, to)
	assert.Panics(t, func() { deliver(&to, list{1, unsafe.Pointer(new([64]byte))}) })
	assert.Equal(t, lent, to)
}

func TestEveryStructWithPointersIsDelivered(t *testing.T) {
	header, source := comments.ReplaceAllString(read(t, "quarry.h"), ""), sources(t)
	var checked int
	for _, m := range regexp.MustCompile(`(quarry_\w+)\(quarry_db db.*, (quarry_\w+) \*(\w+)[,)]`).FindAllStringSubmatch(header, -1) {
		function, filled, parameter := m[1], m[2], m[3]
		if regexp.MustCompile(`struct ` + filled + ` \{[^}]*\*`).MatchString(header) {
			_, body, _ := strings.Cut(source, "func "+function+"(")
			body, _, _ = strings.Cut(body, "\n}\n")
			assert.Contains(t, body, "deliver("+parameter+", ", function)
			checked++
		}
	}
	assert.GreaterOrEqual(t, checked, 5)
}

// sources returns the text of the package.
func sources(t *testing.T) (text string) {
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, path := range paths {
		text += read(t, path)
	}
	return text
}
