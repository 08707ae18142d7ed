package jsontree

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

func plain(v Value) any {
	switch v.Kind() {
	case Bool:
		return v.BoolOr(false)
	case Number:
		return v.Float64()
	case String:
		return v.Text()
	case Array:
		items := []any{}
		for _, item := range v.List() {
			items = append(items, plain(item))
		}
		return items
	case Object:
		members := map[string]any{}
		for key, member := range v.Members() {
			if _, twice := members[key]; twice || v.Get(key) != member {
				member.Failf("is not what Get gives")
			}
			members[key] = plain(member)
		}
		return members
	}
	return nil
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`1`, ` "a" `, `[]`, `{}`, `[[],{},[[1]],null]`, `{"a":{"b":[true,false]},"":-1.5e3,"a":2}`,
		"[1\t,\r\n2 ]", `["\\","\"]","\u00e9\ud83d\ude00"]`, `[1,]`, `{"a"`, `1e999`,
		`{"a":1,"\u0061":2,"":{}}`, `{"a":0,` + strings.Repeat(`"b":1,`, fewMembers) + `"a":2}`, `{"` + strings.Repeat("k", shortKey+1) + `":1}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		data := []byte(strings.ToValidUTF8(text, "?"))
		var want, got any
		err := Read(data, asset.Limits{}, func(v Value) { got = plain(v) })
		if json.Unmarshal(data, &want) != nil {
			// Package json also refuses a number that is too large where a later key overrides it.
			require.True(t, err != nil || json.Valid(data))
			return
		}
		if err != nil && len(data) > longestNumber {
			require.ErrorContains(t, err, "digits")
			return
		}
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func TestErrorsGiveThePlace(t *testing.T) {
	const text = "{\"a\": [1,\r\n {\"é\": 1.5, \"n\\u0061me\": \"x\", \"\\u001b\": -1}]}"
	second := func(v Value) Value { return v.Get("a").List()[1] }
	for want, visit := range map[string]func(Value){
		"2:8 a[1].é: is 1.5, and should be a whole number from 0 up":      func(v Value) { second(v).Get("é").Int() },
		`2:41 a[1]."\x1b": is -1, and should be a whole number from 0 up`: func(v Value) { second(v).Get("\x1b").Int() },
		"2:26 a[1].name: is a string, and should be a number":             func(v Value) { second(v).Get("name").Float() },
		"2:2 a[1].b: is missing":                                          func(v Value) { second(v).Get("b").Get("c").Text() },
		"1:7 a: has 2 numbers, and should have 3":                         func(v Value) { v.Get("a").Fill(make([]float32, 3)) },
		"1:1 is an object, and should be an array":                        func(v Value) { v.Len() },
	} {
		var placed *Error
		require.ErrorAs(t, Read([]byte(text), asset.Limits{}, visit), &placed)
		assert.Equal(t, want, fmt.Sprintf("%d:%d %v", placed.Line, placed.Column, placed))
	}
}

func TestOtherPanicsPassThrough(t *testing.T) {
	assert.PanicsWithValue(t, "a bug", func() {
		_ = Read([]byte("1"), asset.Limits{}, func(Value) { panic("a bug") })
	})
}

func TestTheIndexIsLimited(t *testing.T) {
	err := Read([]byte("["+strings.Repeat("0,", 100)+"0]"), asset.Limits{Bytes: 1000}, func(Value) {})
	assert.ErrorAs(t, err, new(*asset.LimitError))
}

func TestAnEmptyKeyCanBeMissing(t *testing.T) {
	require.NoError(t, Read([]byte("{}"), asset.Limits{}, func(v Value) { assert.False(t, v.Get("").Exists()) }))
}

func TestAnObjectIsSearchedOnlyOnce(t *testing.T) {
	require.NoError(t, Read([]byte(`{"\u0061":1}`), asset.Limits{}, func(v Value) {
		assert.Zero(t, testing.AllocsPerRun(10, func() { v.Get("a").Int() }))
	}))
}

func TestANumberHasAGreatestLength(t *testing.T) {
	err := Read([]byte("1."+strings.Repeat("0", longestNumber)), asset.Limits{}, func(v Value) { v.Int() })
	assert.ErrorContains(t, err, "is a number of over 1100 digits")
}
