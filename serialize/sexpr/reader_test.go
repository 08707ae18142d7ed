package sexpr_test

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/serialize/sexpr"
)

var keywords = sexpr.NewKeywords("group...", "text", "point", "number", "count", "flag", "id", "props")

// values reads a small grammar that uses every kind of argument.
func values(r *sexpr.Reader) (all []any) {
	for keyword := range r.Forms(keywords) {
		switch keyword {
		case "group":
			all = append(all, values(r)...)
		case "text":
			all = append(all, r.Text())
		case "point":
			var x, y float32
			r.Floats(&x, &y)
			all = append(all, x, y)
		case "number":
			all = append(all, r.Float32())
		case "count":
			all = append(all, r.Int(0, 1000))
		case "flag":
			all = append(all, r.Bool())
		case "id":
			all = append(all, r.ID().String())
		case "props":
			for name := range r.Names() {
				all = append(all, name, r.Word())
			}
		}
	}
	return all
}

func read(text string) ([]any, error) {
	r := sexpr.NewReader("f", []byte(text), asset.Limits{Depth: 4})
	return values(r), r.Err()
}

func TestArguments(t *testing.T) {
	for text, want := range map[string][]any{
		`(text "textures\new.png")`:      {`textures\new.png`},
		`(text "\\server\table")`:        {`\\server\table`},
		`(text "say \"hi\"; (ok)")`:      {`say "hi"; (ok)`},
		`(text #"a\n\xff\\")`:            {"a\n\xff\\"},
		`(text “curly”)`:                 {"curly"},
		`(text"a “b” c")`:                {"a “b” c"},
		"(text \"caf\xe9\")":             {"café"},
		"(text\xa0\x93caf\xe9\x94)":      {"café"},
		"(point\u00a01.\u2009.5)\x1a":    {float32(1), float32(0.5)},
		"( ; why\rPOINT +1e3;x\r\n-2E0)": {float32(1000), float32(-2)},
		`(count 1e3)`:                    {int64(1000)},
		`(group (flag)) (flag FALSE)`:    {true, false},
		`(props (Hp 64MiB) ("h p" "x"))`: {"Hp", "64MiB", "h p", "x"},

		`(id 123E4567-e89b-42d3-a456-426614174000)`: {"123e4567-e89b-42d3-a456-426614174000"},
	} {
		got, err := read(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range [][2]string{
		{"(group\r\n\t(piont 1 2))", `f:2:3: unknown keyword "piont" in (group): did you mean "point"?`},
		{`(zzz)`, `f:1:2: unknown keyword "zzz" in the file: expected one of group, text`},
		{`(text "é") (Text "b")`, `f:1:13: (text) appears twice`},
		{`(props (a 1) ("a" 2))`, `f:1:15: "a" appears twice in (props)`},
		{"(group\n (flag)", `f:1:2: the file ends before (group) is closed`},
		{`(flag))`, `f:1:7: this ) closes nothing`},
		{`()`, `f:1:2: the file needs a keyword here`},
		{`(point 1)`, `f:1:9: (point) needs 2 numbers, and has 1`},
		{`(point 1 2 3)`, `f:1:12: (point) needs its ) here, not "3"`},
		{`(point 1,5 2)`, `f:1:8: (point) needs a number here, not "1,5": write decimals with a point`},
		{`(number −1)`, `minus sign`},
		{`(number NaN)`, `must be finite`},
		{`(number -inf)`, `must be finite`},
		{`(number 0x10)`, `needs a number`},
		{`(number 1_0)`, `needs a number`},
		{`(number 1e39)`, `f:1:9: "1e39" is too large`},
		{`(count 1.5)`, `whole number from 0 to 1000`},
		{`(count 1001)`, `whole number from 0 to 1000`},
		{`(flag ture)`, `did you mean "true"?`},
		{`(id 12)`, `f:1:5: "12" is not a UUID`},
		{`(text 'a')`, `between double quotes`},
		{"(text \"a)\n(text \"b\")", `f:1:7: this string is not closed`},
		{`(text "dir\")`, `take the backslash off`},
		{`(text "a”)`, `not a curly one`},
		{`(text "a"b")`, `runs into the word after it`},
		{`(text #"\q")`, `unknown escape`},
		{"<<<<<<< HEAD\n(flag)", `conflict markers`},
		{"// note\n(flag)", `a comment starts with ;`},
		{"(flag)\x00\x00", `f:1:7: the control character U+0000`},
		{"(text \"\xf1\xf2\xee\xeb\")", `f:1:8: this is not UTF-8`},
		{"; é\n(text \"\xe9\")", `f:2:8: this is not UTF-8`},
		{"\xff\xfe(\x00f\x00l", `f:1:3: the UTF-16 or UTF-32 text is damaged`},
		{strings.Repeat("(group ", 5), `f:1:30: forms are nested too deeply: 5 exceeds the Depth limit of 4`},
	} {
		_, err := read(c[0])
		var placed *sexpr.Error
		require.ErrorAs(t, err, &placed, c[0])
		assert.ErrorContains(t, err, c[1], c[0])
	}
}

func written(t require.TestingT, keyword string, write func(*sexpr.Writer)) string {
	var out bytes.Buffer
	w := sexpr.NewWriter(&out, nil)
	w.Open(keyword)
	write(w)
	w.Close()
	require.NoError(t, w.Flush())
	formatted, err := sexpr.Format("f", out.Bytes(), nil)
	require.NoError(t, err)
	require.Equal(t, out.String(), string(formatted))
	return out.String()
}

func TestAnyStringRoundTrips(t *testing.T) {
	pieces := rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`\`, `"`, "\n", "\r", "\xff", "”", "#", ";", "\uFEFF"})))
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(pieces.Draw(t, "pieces"), "")
		got, err := read(written(t, "text", func(w *sexpr.Writer) { w.Text(s) }))
		require.NoError(t, err)
		require.Equal(t, []any{s}, got)
	})
}

func TestFloatsRoundTrip(t *testing.T) {
	for bits := uint64(0); bits < 1<<32; bits += 1<<22 - 1<<10 + 1 {
		if x := math.Float32frombits(uint32(bits)); x-x == 0 {
			got, err := read(written(t, "number", func(w *sexpr.Writer) { w.Floats(x) }))
			require.NoError(t, err)
			require.Equal(t, uint32(bits), math.Float32bits(got[0].(float32)))
		}
	}
}

func TestNumbersRoundAsStrconvDoes(t *testing.T) {
	check := func(t require.TestingT, number string) {
		want, err := strconv.ParseFloat(number, 32)
		require.NoError(t, err)
		text := "(number " + number + ")"
		formatted, err := sexpr.Format("f", []byte(text), nil)
		require.NoError(t, err)
		for _, text := range []string{text, string(formatted)} {
			got, err := read(text)
			require.NoError(t, err)
			require.Equal(t, math.Float32bits(float32(want)), math.Float32bits(got[0].(float32)), text)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, rapid.StringMatching(`[-+]?([0-9]{1,12}\.?|[0-9]{0,9}\.[0-9]{1,12})(e-?[12]?[0-5])?`).Draw(t, "number"))
	})
	// Numbers whose nearest float64 is halfway between two float32s trap a parser that rounds twice.
	traps := 0
	for x := float32(8); traps < 20; x = math.Nextafter32(x, 9) {
		halfway := (float64(x) + float64(math.Nextafter32(x, 9))) / 2
		number := strconv.FormatFloat(halfway, 'f', 14, 64)
		if wide, _ := strconv.ParseFloat(number, 64); wide == halfway {
			check(t, number)
			traps++
		}
	}
}

func TestWriterRefusesWhatCannotBeRead(t *testing.T) {
	w := sexpr.NewWriter(&bytes.Buffer{}, nil)
	w.Open("number")
	w.Float64(math.Inf(1))
	w.Close()
	assert.ErrorContains(t, w.Flush(), "+Inf is not a finite number")
}

func TestReadingAllocatesNothingForEachForm(t *testing.T) {
	data := []byte(strings.Repeat(`(group (text "a") (point 1.5 -2))`, 1000))
	allocations := testing.AllocsPerRun(5, func() {
		r := sexpr.NewReader("f", data, asset.Limits{})
		for range r.Forms(keywords) {
			for keyword := range r.Forms(keywords) {
				var x, y float32
				if keyword == "text" {
					r.Borrow()
				} else {
					r.Floats(&x, &y)
				}
			}
		}
		require.NoError(t, r.Err())
	})
	assert.Less(t, allocations, 10.0)
}
