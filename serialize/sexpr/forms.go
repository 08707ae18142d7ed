package sexpr

import (
	"iter"
	"strings"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/token"
)

// Forms reads the forms that make up the rest of the open form, or of the file,
// and yields the keyword of each as k spells it. The loop's body must read all
// of that form's arguments. It is an error if a keyword is unknown or is wrongly
// repeated, or if anything is left over. After a break, only Err is of use.
func (r *Reader) Forms(k *Keywords) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := r.taken
		r.taken = 0
		for outer := r.form; r.openKeyword(k, &seen) && yield(r.form.keyword); {
			r.close(outer)
		}
	}
}

// Names is Forms for forms that are headed by names of the author's choice, each
// a word or a string. The names keep their case, and must all differ.
func (r *Reader) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{}
		for outer := r.form; r.open(); r.close(outer) {
			name := r.Word()
			if seen[name] {
				r.Failf("%s appears twice in %s: remove one", excerpt(name), r.within())
			}
			seen[name] = true
			if !r.enter(name) || !yield(name) {
				return
			}
		}
	}
}

// open passes the ( of the next form, and reports whether there is one.
func (r *Reader) open() bool {
	switch c := r.peek(); {
	case c == '(':
		r.at++
		return true
	case c == ')' && r.form.depth == 0:
		r.failAt(Pos(r.at), "this ) closes nothing")
	case c != ')' && c != 0:
		r.expected("a (", strayHint(r.word()))
	}
	return false
}

func strayHint(word string) string {
	switch {
	case word == "<<<<<<<" || word == "=======" || word == ">>>>>>>":
		return ": finish the merge, and remove its conflict markers"
	case strings.HasPrefix(word, "//") || strings.HasPrefix(word, "#"):
		return ": a comment starts with ;"
	}
	return ""
}

func (r *Reader) openKeyword(k *Keywords, seen *uint64) bool {
	if strings.HasPrefix(r.text[r.at:], " (") {
		r.at += 2
	} else if !r.open() {
		return false
	}
	i := k.leading(r.text[r.at:])
	if i >= 0 {
		r.last, r.at = Pos(r.at), r.at+len(k.words[i])
	} else if i = r.unusualKeyword(k); i < 0 {
		return false
	}
	if *seen&^k.repeats&(1<<i) != 0 {
		r.Failf("(%s) appears twice in %s: remove one", k.words[i], r.within())
	}
	*seen |= 1 << i
	return r.enter(k.words[i])
}

// unusualKeyword reads any keyword, such as one that is spaced off or has capitals, or fails and returns -1.
func (r *Reader) unusualKeyword(k *Keywords) int {
	r.peek()
	word := r.scanWord()
	i := k.index(word)
	if word == "" {
		r.expected("a keyword", "")
	} else if i < 0 {
		r.Failf("unknown keyword %s in %s: %s", excerpt(word), r.within(), names.Suggest(word, k.words))
	}
	return i
}

func (r *Reader) enter(keyword string) bool {
	r.form = openForm{keyword, r.last, r.form.depth + 1}
	if r.form.depth > r.allowed {
		r.checkDepth()
	}
	return r.err == nil
}

func (r *Reader) checkDepth() {
	if err := r.limits.CheckDepth(int64(r.form.depth)); err != nil {
		r.Failf("forms are nested too deeply: %w", err)
	} else if r.form.depth > token.Deepest {
		r.Failf("forms are nested more than %d deep", token.Deepest)
	}
	r.allowed = r.form.depth
}

// close passes the ) of the open form, and returns to the one around it.
func (r *Reader) close(outer openForm) {
	if (r.at < len(r.text) && r.text[r.at] == ')') || r.peek() == ')' {
		r.at++
	} else {
		r.expected("its )", "")
	}
	r.form = outer
}
