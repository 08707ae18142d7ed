package charset

import (
	"slices"
	"unicode/utf8"
)

// beyondLatin1 is what Windows-1252 has from 0x80 to 0x9F. Package charmap knows too,
// but importing it links every one of its code pages into a game.
var beyondLatin1 = [32]rune{
	'€', none, '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', none, 'Ž', none,
	none, '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', none, 'ž', 'Ÿ',
}

const none = utf8.RuneError

// Western returns what a byte means in Windows-1252, or U+FFFD if it means nothing.
func Western(b byte) rune {
	if 0x80 <= b && b < 0xA0 {
		return beyondLatin1[b-0x80]
	}
	return rune(b)
}

// ToWestern encodes text as Windows-1252, and reports whether that can hold it.
func ToWestern(text string) (encoded []byte, ok bool) {
	for _, r := range text {
		b := byte(r)
		if i := slices.Index(beyondLatin1[:], r); i >= 0 {
			b = byte(0x80 + i)
		}
		if r == none || Western(b) != r {
			return nil, false
		}
		encoded = append(encoded, b)
	}
	return encoded, true
}
