package sexpr

import (
	"slices"
	"strings"
)

// Keywords is the set of keywords that may stand in one place. It is read-only.
type Keywords struct {
	words   []string
	heads   []head
	repeats uint64 // a bit for each word
}

// A head is a keyword in the form that two loads from the text can be compared with.
type head struct {
	bytes, mask [2]uint64
	size        int
}

const longestHead = 16

func headOf(word string) (h head) {
	if word == "" || len(word) > longestHead {
		return head{bytes: [2]uint64{1}} // which matches nothing
	}
	for i := range len(word) {
		h.bytes[i/8] |= uint64(word[i]) << (i % 8 * 8)
		h.mask[i/8] |= 0xff << (i % 8 * 8)
	}
	h.size = len(word)
	return h
}

// matches reports whether the sixteen bytes in low and high start with h.
func (h *head) matches(low, high uint64) bool {
	return low&h.mask[0] == h.bytes[0] && high&h.mask[1] == h.bytes[1]
}

// NewKeywords returns a set of at most 64 lower-case keywords. As the head of a
// form, each may appear once among its siblings, unless it is given here with
// "..." after it.
func NewKeywords(words ...string) *Keywords {
	if len(words) > 64 {
		panic("sexpr: more than 64 keywords")
	}
	k := &Keywords{}
	for i, word := range words {
		word, repeats := strings.CutSuffix(word, "...")
		if k.words, k.heads = append(k.words, word), append(k.heads, headOf(word)); repeats {
			k.repeats |= 1 << i
		}
	}
	return k
}

// Word returns the keyword that [Reader.Choice] gives the number i.
func (k *Keywords) Word(i int) string { return k.words[i] }

// leading returns the number of the keyword that is the first word of text, to the letter.
// It returns -1 if there is none, and may do so for a long keyword or near the end of the text.
func (k *Keywords) leading(text string) int {
	if len(text) <= longestHead {
		return -1
	}
	low, high := eight(text), eight(text[8:])
	for i := range k.heads {
		if h := &k.heads[i]; h.matches(low, high) && endsWord[text[h.size]] {
			return i
		}
	}
	return -1
}

// index returns the number of a keyword in any case, or -1. The length tells ſ from s.
func (k *Keywords) index(word string) int {
	return slices.IndexFunc(k.words, func(known string) bool { return len(known) == len(word) && strings.EqualFold(known, word) })
}
