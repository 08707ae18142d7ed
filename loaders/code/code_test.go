package code

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/loaders"
)

const byteOrderMark = "\ufeff"

// tree maps paths to contents.
type tree map[string]string

func (t tree) project() *loaders.Project {
	files := loadtest.Files{}
	for name, text := range t {
		files[name] = []byte(text)
	}
	return files.Project(Loader)
}

func loadOne(t *testing.T, name, contents string) loadtest.Loaded {
	t.Helper()
	return loadtest.Load(t, tree{name: contents}.project(), name)
}

func refused(t *testing.T, files tree, name, message string) {
	t.Helper()
	_, _, err := files.project().Load(name)
	assert.ErrorContains(t, err, message)
}

func encoded(order binary.ByteOrder, units any) string {
	data, err := binary.Append(nil, order, units)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	const want = "-- café 🗝\nprint(1)\n"
	crlf := strings.ReplaceAll(want, "\n", "\r\n")
	files := []string{want, byteOrderMark + crlf, strings.ReplaceAll(want, "\n", "\r")}
	for _, order := range []binary.ByteOrder{le, binary.BigEndian} {
		for _, text := range []string{crlf, byteOrderMark + crlf} {
			files = append(files, encoded(order, utf16.Encode([]rune(text))), encoded(order, []rune(text)))
		}
	}
	for _, file := range files {
		loaded := loadOne(t, "a.lua", file)
		assert.Equal(t, want, string(loaded.Drafts[0].Parts[0]), "%q", file)
		assert.Empty(t, loaded.Warnings)
	}

	legacy := loadOne(t, "a.lua", "caf\xe9 \x80 é")
	assert.Equal(t, "café € é", string(legacy.Drafts[0].Parts[0]))
	assert.ErrorContains(t, legacy.Warnings[0], "Windows-1252")

	assert.Empty(t, loadOne(t, "empty.py", "").Drafts[0].Parts[0])
	refused(t, tree{"a.lua": "\x1bLuaT\x00\x19\x93"}, "a.lua", "a.lua:1: a zero byte")
	refused(t, tree{"a.lua": "\xff\xfea\x00\n\x00b"}, "a.lua", "a.lua:2: the UTF-16 or UTF-32 text is damaged")
}

func TestScriptLanguages(t *testing.T) {
	for _, c := range [][3]string{
		{"a.LUA", "", "lua"}, {"a.js", "", "javascript"}, {"a.wren", "", "wren"}, {"a.ts", "#!/usr/bin/env node\n", "typescript"},
		{"tool", "#!/usr/bin/python3.12 -u\n", "python"}, {"tool", byteOrderMark + "#!/usr/bin/env luajit\r\n", "lua"},
	} {
		d := loadOne(t, c[0], c[1]).Named(t, c[0])
		assert.Equal(t, c[2], asset.ScriptType.Record(d).Language.Text(d.Tables))
	}
}

func TestOtherFilesAreNotSniffed(t *testing.T) {
	for _, other := range []string{"", "#!/bin/sh\nlua a\n", "#version 2\n", "#version 100 of the list\n", "DXBC is a container for shaders"} {
		assert.False(t, Loader.Sniff([]byte(other)), "%q", other)
	}
}

func FuzzLoad(f *testing.F) {
	for file := range bytecodes {
		f.Add(file, true)
	}
	f.Add(commented, false)
	f.Add("\xff\xfe#\x00", false)
	registry := asset.NewRegistry()
	f.Fuzz(func(t *testing.T, file string, compiled bool) {
		name := "a.glsl"
		if compiled {
			name = "a.cso"
		}
		drafts, _, _ := tree{name: file, "yes.h": `#include "a.glsl"`}.project().Load(name)
		for _, d := range drafts {
			require.NoError(t, registry.Check(d))
		}
	})
}
