package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// folderOf writes files that each hold their own name.
func folderOf(t *testing.T, names ...string) string {
	files, folder := fstest.MapFS{}, t.TempDir()
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte(name)}
	}
	require.NoError(t, os.CopyFS(folder, files))
	return folder
}

func TestArchivesKeepNothingOfTheMachine(t *testing.T) {
	archives := func(mode fs.FileMode, names ...string) (tarball, zipped []byte) {
		folder := folderOf(t, names...)
		require.NoError(t, os.Chmod(filepath.Join(folder, "docs/a.md"), mode))
		require.NoError(t, os.Chtimes(filepath.Join(folder, "docs/a.md"), time.Time{}, time.Unix(int64(mode)*1e6, 0)))
		r := &release{os: "windows", arch: "arm64", version: "v1.2.3", time: time.Unix(2e9, 0).UTC(), files: map[string]file{}}
		require.NoError(t, r.add(".", folder))
		var a, b bytes.Buffer
		require.NoError(t, r.writeTar(&a))
		require.NoError(t, r.writeZip(&b))
		return a.Bytes(), b.Bytes()
	}
	tarball, zipped := archives(0o600, "quarry.exe", "docs/a.md", "docs/b.md")
	tarAgain, zipAgain := archives(0o777, "docs/b.md", "docs/.DS_Store", "docs/a.md", "quarry.exe")
	assert.Equal(t, tarball, tarAgain)
	assert.Equal(t, zipped, zipAgain)

	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	require.NoError(t, err)
	modes := map[string]fs.FileMode{}
	for _, f := range archive.File {
		name := strings.TrimPrefix(f.Name, "quarry_v1.2.3_windows_arm64/")
		data, err := fs.ReadFile(archive, f.Name)
		require.NoError(t, err)
		assert.Equal(t, name, string(data))
		modes[name] = f.Mode()
	}
	assert.Equal(t, map[string]fs.FileMode{"docs/a.md": 0o644, "docs/b.md": 0o644, "quarry.exe": 0o755}, modes)
}

func TestNoticesCoverWhatIsLinked(t *testing.T) {
	root, n := folderOf(t, "LICENSE.md", "NOTICE", "used/COPYING", "used/deep/license.go", "unused/LICENSE"), notices{}
	require.NoError(t, n.gather("m v1", root, filepath.Join(root, "used", "deep")))
	assert.Equal(t, notices{"m v1: LICENSE.md": []byte("LICENSE.md"), "m v1: NOTICE": []byte("NOTICE"), "m v1: used/COPYING": []byte("used/COPYING")}, n)

	bare := folderOf(t, "main.go")
	assert.ErrorContains(t, n.gather("bare v1", bare, bare), "bare v1 has no licence file")
}

func TestChecksumsAreOfOneVersion(t *testing.T) {
	folder := folderOf(t, "quarry_v1_a.zip", "quarry_v1_b.tar.gz", "quarry_v1+dirty_a.zip", "quarry_v1_unpacked/quarry")
	require.NoError(t, writeChecksums(folder, "v1"))
	list, err := os.ReadFile(filepath.Join(folder, checksums))
	require.NoError(t, err)
	assert.Regexp(t, "^[0-9a-f]{64}  quarry_v1_a.zip\n[0-9a-f]{64}  quarry_v1_b.tar.gz\n$", string(list))
}
