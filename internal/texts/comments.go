package texts

import (
	"slices"

	"github.com/quarry/quarry/internal/token"
	"github.com/quarry/quarry/serialize/sexpr"
)

// KeepComments returns a newly written text with the comments of the previous
// one that it replaces. A comment follows its form, which is known by its keyword
// and its first string. If that form is gone, the comment stays with the nearest
// one around it, so none is lost. The error is an [*sexpr.Error] in either text.
func KeepComments(text, previous []byte, style sexpr.Style) ([]byte, error) {
	fresh, err := outlineOf("the new text", text)
	if err != nil {
		return nil, err
	}
	old, err := outlineOf("the previous text", previous)
	if err != nil {
		return nil, err
	}
	twins := old.twinsIn(fresh)
	nearest := make([]int, len(twins)) // each form itself if it remains, or else the innermost around it that does
	for i, f := range old.forms {
		if nearest[i] = i; twins[i] < 0 {
			nearest[i] = nearest[f.parent]
		}
	}
	trailing, leading := map[int][]token.Token{}, map[int][]token.Token{} // by the first form on their line, and by the token that they precede
	for _, n := range old.notes {
		t, form := old.tokens[n.token], nearest[n.form]
		switch twin := fresh.forms[twins[form]]; {
		case t.Breaks == 0:
			trailing[twin.open] = append(trailing[twin.open], t)
		case n.precedes && form == n.form:
			leading[twin.open] = append(leading[twin.open], t)
			fresh.tokens[twin.open].Breaks = old.tokens[old.forms[form].open].Breaks
		default:
			leading[twin.close] = append(leading[twin.close], t)
		}
	}
	var merged, waiting []token.Token // waiting for the end of the line
	for i, t := range fresh.tokens {
		if t.Breaks > 0 || leading[i] != nil {
			merged, waiting = append(append(merged, waiting...), leading[i]...), nil
		}
		merged, waiting = append(merged, t), append(waiting, trailing[i]...)
	}
	if len(fresh.tokens) == 0 {
		waiting = trailing[0]
	}
	return token.LayOut(slices.Concat(merged, waiting, leading[len(fresh.tokens)]), style)
}

// An outline is a file's forms, and what its comments are about. Form 0 is the file itself.
type outline struct {
	tokens []token.Token
	forms  []outlineForm
	notes  []note
}

type outlineForm struct {
	title
	parent      int
	open, close int // tokens
}

// A title is what tells a form from most of its siblings.
type title struct{ keyword, name string }

// A note ties a comment to a form: the one whose line it ends, the one that it
// precedes, or else the one that it is in.
type note struct {
	token, form int
	precedes    bool
}

func outlineOf(file string, data []byte) (*outline, error) {
	_, tokens, err := token.Scan(file, data)
	if err != nil {
		return nil, err
	}
	o := &outline{tokens: tokens}
	o.forms = []outlineForm{{close: len(o.tokens)}}
	within, onLine := 0, 0 // onLine is the first form to open on this line, or else the one that it starts in
	for i, t := range o.tokens {
		if t.Breaks > 0 {
			onLine = within
		}
		switch f := &o.forms[within]; {
		case t.Kind == token.Form:
			form := len(o.forms)
			o.forms = append(o.forms, outlineForm{title: title{keyword: token.Keyword(o.tokens[i:])}, parent: within, open: i})
			if within = form; t.Breaks > 0 {
				onLine = form
			}
			for n := 1; n <= i && o.tokens[i-n].Kind == token.Comment && o.tokens[i-n].Breaks > 0; n++ {
				o.notes[len(o.notes)-n] = note{i - n, form, true}
			}
		case t.Kind == token.End:
			f.close, within = i, f.parent
		case t.Kind == token.Comment:
			o.notes = append(o.notes, note{token: i, form: onLine})
		case t.Kind == token.String && f.name == "":
			f.name = t.Text
		}
	}
	return o, nil
}

// twinsIn returns the form of fresh that each form of o has become, or -1. That is
// the next sibling with its title, or failing that the only form anywhere with it.
func (o *outline) twinsIn(fresh *outline) []int {
	type place struct {
		parent int
		title
	}
	const anywhere = -1
	candidates := map[place][]int{}
	for i := 1; i < len(fresh.forms); i++ {
		f := fresh.forms[i]
		for _, p := range [...]place{{f.parent, f.title}, {anywhere, f.title}} {
			candidates[p] = append(candidates[p], i)
		}
	}
	twins := slices.Repeat([]int{-1}, len(o.forms))
	twins[0] = 0
	for i := 1; i < len(o.forms); i++ {
		f := o.forms[i]
		here, elsewhere := place{twins[f.parent], f.title}, candidates[place{anywhere, f.title}]
		switch {
		case here.parent >= 0 && len(candidates[here]) > 0:
			twins[i], candidates[here] = candidates[here][0], candidates[here][1:]
		case f.name != "" && len(elsewhere) == 1:
			twins[i] = elsewhere[0]
		case i == 1 && len(fresh.forms) > 1: // the main form, under another keyword
			twins[i] = 1
		}
	}
	return twins
}
