package charset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/text/encoding/charmap"
)

func TestNarrow(t *testing.T) {
	for _, saved := range []string{
		"aé", "\xef\xbb\xbfaé", "a\x00\xe9\x00", "\xff\xfea\x00\xe9\x00", "\x00a\x00\xe9", "\xfe\xff\x00a\x00\xe9",
		"a\x00\x00\x00\xe9\x00\x00\x00", "\xff\xfe\x00\x00a\x00\x00\x00\xe9\x00\x00\x00", "\x00\x00\x00a\x00\x00\x00\xe9",
	} {
		text, intact := Narrow([]byte(saved))
		assert.Equal(t, "aé", string(text), "%q", saved)
		assert.True(t, intact, "%q", saved)
	}
	_, intact := Narrow([]byte("a\x00\x00\xd8b\x00"))
	assert.False(t, intact, "half a surrogate pair")
}

func TestMend(t *testing.T) {
	assert.Equal(t, "é€é", string(Mend([]byte("\xe9\x80é"))))
}

func TestWesternIsWindows1252(t *testing.T) {
	for b := range 256 {
		assert.Equal(t, charmap.Windows1252.DecodeByte(byte(b)), Western(byte(b)), b)
	}
	for r := range rune(0x2200) {
		want, fits := charmap.Windows1252.EncodeRune(r)
		got, ok := ToWestern(string(r))
		assert.True(t, ok == fits && (!ok || got[0] == want), "%U", r)
	}
	_, ok := ToWestern("\ufffd")
	assert.False(t, ok)
}
