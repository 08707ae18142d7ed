package sexpr

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quarry/quarry/asset"
)

// checkVector holds vector and its twin to strconv, for the words that they take.
// It reports whether all of them took these.
func checkVector(t *testing.T, words ...string) (taken bool) {
	form := " " + strings.Join(words, " ")
	text := form + ") (next 1 2)" + strings.Repeat("9", vectorReach)
	check := func(got *[4]float32, size int) bool {
		for i := 0; size > 0 && i < len(words); i++ {
			want, err := strconv.ParseFloat(words[i], 32)
			if err != nil || size != len(form) || math.Float32bits(got[i]) != math.Float32bits(float32(want)) {
				t.Fatalf("%q gives %v in %d bytes", words, *got, size)
			}
		}
		return size > 0
	}
	var got [4]float32
	taken = check(&got, vector(&got, text, len(words)))
	if accelerated {
		twin := check(&got, vectorAsm(&got, unsafe.StringData(text), len(words)))
		require.True(t, taken || !twin, "only the assembly takes %q", words)
		return twin
	}
	return taken
}

func TestVectorsRoundAsStrconvDoes(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 1)), 0
	const forms = 30_000
	for range forms {
		words := make([]string, 1+random.IntN(4))
		for i := range words {
			word := []byte(strconv.FormatUint(random.Uint64()|1<<63, 10)[2:][:1+random.IntN(16)])
			if random.IntN(4) > 0 {
				word[random.IntN(len(word))] = '.'
			}
			if random.IntN(2) > 0 {
				word[0] = '-'
			}
			if random.IntN(16) == 0 {
				word[random.IntN(len(word))] = "-.+,/:*(\";e\x00\t\n\x7f\xff"[random.IntN(16)]
			}
			words[i] = string(word)
		}
		if checkVector(t, words...) {
			taken++
		}
	}
	assert.Greater(t, taken, forms/3)
	assert.True(t, checkVector(t, "-0", "1.", "999999999999999", "0.0000000000001"))
	for _, word := range []string{"", "-", ".", "-.", "1.2.3", "--1", "1-", "1 2"} {
		assert.False(t, checkVector(t, "1", word), word)
	}
}

// A number whose nearest float64 is halfway between two float32s traps a parser that rounds twice.
func TestVectorsLeaveHalfwayNumbers(t *testing.T) {
	for _, word := range []string{"16777217", "8388608.5", "-33554434"} {
		assert.False(t, checkVector(t, word), word)
		assert.False(t, checkVector(t, "1", "2", "3", word), word)
	}
}

func TestVectorsLeaveTheRestToForms(t *testing.T) {
	keywords := NewKeywords("at", "turn", "size", "row...")
	text := "(row (row)) (row (at 1 -2.5) (size 3) (turn 4) (at 5 6))" + strings.Repeat(" ", 100)
	r := NewReader("f", []byte(text), asset.Limits{})
	var v [3][4]float32
	var read uint64
	var rest []string
	for range r.Forms(keywords) {
		read, rest = r.Vectors(keywords, []int{2, 1, 1}, v[:]), nil
		for keyword := range r.Forms(keywords) {
			if rest = append(rest, keyword); !r.AtEnd() {
				r.Float32()
			}
		}
	}
	assert.Equal(t, uint64(0b101), read)
	assert.Equal(t, []float32{1, -2.5, 3}, []float32{v[0][0], v[0][1], v[2][0]})
	assert.Equal(t, []string{"turn"}, rest)
	assert.EqualError(t, r.Err(), "f:1:49: (at) appears twice in (row): remove one")
}
