package code

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/loadtest"
	"github.com/quarry/quarry/internal/testenv"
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

func TestLimits(t *testing.T) {
	files := tree{"a.glsl": `#include "b.h"`, "b.h": `#include "c.h"`, "c.h": `#include "d.h"`, "d.h": "", "a.lua": strings.Repeat("\x80", 1<<20)}
	for _, c := range []struct {
		name    string
		limits  asset.Limits
		message string
	}{
		{"a.glsl", asset.Limits{Depth: 2}, "c.h:1: #include: the nesting of includes: 3 exceeds the Depth limit of 2"},
		{"a.glsl", asset.Limits{Bytes: 41}, "b.h:1: #include: the size of the shader with its includes: 42 exceeds the Bytes limit"},
		{"a.lua", asset.Limits{Bytes: 2 << 20}, "3145728 exceeds the Bytes limit"},
	} {
		project := files.project()
		project.Limits = c.limits
		var err error
		assert.Less(t, testenv.Allocated(func() { _, _, err = project.Load(c.name) }), int64(2<<20))
		assert.ErrorContains(t, err, c.message)
	}
}

// fuzzLoad returns the drafts of a file, if it loads.
func fuzzLoad(t *testing.T, files tree, name string) (drafts []*asset.Draft) {
	project := files.project()
	spent := testenv.Allocated(func() { drafts, _, _ = project.Load(name) })
	require.LessOrEqual(t, spent, int64(4<<20+4096*len(files[name]))) // seeking an include takes kilobytes
	seen := map[asset.Dep]bool{}
	for _, d := range drafts {
		require.NoError(t, registry.Check(d))
		require.False(t, seen[d.Dep()] || slices.Contains(d.Deps, d.Dep()), "%s is there twice, or depends on itself", d.Name)
		seen[d.Dep()] = true
	}
	return drafts
}

var registry = asset.NewRegistry()

func FuzzBytecode(f *testing.F) {
	for file := range bytecodes {
		f.Add(file)
	}
	f.Add(spirv(binary.BigEndian, 5))
	f.Fuzz(func(t *testing.T, file string) {
		for _, d := range fuzzLoad(t, tree{"a.cso": file}, "a.cso") {
			require.Len(t, d.Parts[0], len(file))
		}
	})
}

func FuzzText(f *testing.F) {
	for _, text := range []string{
		commented, "#version 300 es\r\n#pragma shader_stage(vertex)\r#include <../b.glsl>\n#include MACRO", "#!/usr/bin/env lua\ncaf\xe9",
		encoded(le, utf16.Encode([]rune(byteOrderMark+"#include \"/lib/a.glsl\" 🗝"))), encoded(binary.BigEndian, []rune("#if 0\n#elif 1")),
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, file string) {
		for _, d := range fuzzLoad(t, tree{"lib/a.glsl": file, "yes.h": `#include "lib/a.glsl"`, "b.glsl": `#include "yes.h"`}, "lib/a.glsl") {
			if text := d.Parts[0]; !isSPIRV(text) && !isDXBC(text) {
				require.True(t, utf8.Valid(text) && !bytes.ContainsAny(text, "\r\x00"), "%q", text)
			}
		}
	})
}
