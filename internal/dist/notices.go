package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeFile = regexp.MustCompile(`(?i)^(licen[cs]e|unlicense|copying|notice|patents)([-_.](md|txt|mit|bsd|apache))?$`)

// addNotices gathers the licences of Go, and of every package that is linked in.
func (r *release) addNotices(library bool) error {
	args := []string{"list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}", "./cmd/quarry"}
	if library {
		args = append(args, "./cmd/libquarry")
	}
	packages, err := r.run(library, "go", args...)
	if err != nil {
		return err
	}
	goroot, err := r.run(false, "go", "env", "GOROOT")
	if err != nil {
		return err
	}
	notices := notices{}
	for line := range strings.Lines("Go\t" + goroot + "\t" + goroot + "\n" + packages) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if err := notices.gather(fields[0], fields[1], fields[2]); err != nil {
			return err
		}
	}
	r.files["THIRD-PARTY-NOTICES.txt"] = file{notices.text(), plain}
	return nil
}

// notices are the texts of licences, by their headings.
type notices map[string][]byte

// gather takes those of a package's folder and of each above it, up to its module's root, which must have one.
func (n notices) gather(module, root, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	found := false
	for _, e := range entries {
		if path := filepath.Join(folder, e.Name()); !e.IsDir() && noticeFile.MatchString(e.Name()) {
			found = true
			if n[module+": "+filepath.ToSlash(path[len(root)+1:])], err = os.ReadFile(path); err != nil {
				return err
			}
		}
	}
	switch {
	case len(folder) > len(root):
		return n.gather(module, root, filepath.Dir(folder))
	case !found:
		return fmt.Errorf("%s has no licence file in %s", module, root)
	}
	return nil
}

func (n notices) text() []byte {
	text := []byte("Quarry includes the following software, under these terms.\n")
	for _, heading := range slices.Sorted(maps.Keys(n)) {
		text = fmt.Appendf(text, "\n\n%s\n%s\n\n%s\n", heading, strings.Repeat("=", len(heading)), bytes.Trim(n[heading], "\r\n"))
	}
	return text
}
