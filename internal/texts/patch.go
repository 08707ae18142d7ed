package texts

import (
	"errors"
	"slices"
	"strings"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/internal/token"
	"github.com/quarry/quarry/serialize/sexpr"
)

// Patch makes in a hand-written file the changes that lead from one written text to another,
// of which the first means what the file does. All else stays as it is: comments, layout,
// encoding, and the forms that the author chose.
//
// Patch knows only syntax, so read the result to see that it means what it should. The error is an [*sexpr.Error].
func Patch(file string, data, before, after []byte) ([]byte, error) {
	var tops [3]*form
	for i, text := range [...][]byte{data, before, after} {
		var err error
		if tops[i], err = parse(file, text); err != nil {
			return nil, err
		}
	}
	source, old, fresh := tops[0], tops[1], tops[2]
	if len(source.forms) == 1 && len(old.forms) == 1 {
		source.forms[0].title = old.forms[0].title
	}
	p := patcher{lineEnd: "\n", removed: map[title][]*form{}}
	if strings.Contains(source.text, "\r\n") {
		p.lineEnd = "\r\n"
	}
	old.findIn(source)
	p.compare(old, fresh)
	p.findMoved()
	text := p.withComments(p.render(fresh, ""), source.text)
	return applyEdits(file, data, source.text, []edit{{0, len(source.text), text, text}})
}

// A form is a stretch of a file, cut so that its pieces can be put together in another order:
//
//	lead (head note forms... tail) trail
type form struct {
	title
	text             string // from ( to )
	lead, head, tail string
	note, trail      string // the comments that end the lines of the head and of the )
	forms            []*form

	source *form // of one in the old text: what the author wrote for it
	old    *form // of one in the new text: what it was
	taken  bool  // of one in the file: whether it has a counterpart; in the old text: whether it remains
}

// deepestPatched bounds the work, since each level of nesting compares and copies all that is within it.
const deepestPatched = 256

// parse returns a form without a head that holds the file's.
func parse(file string, data []byte) (*form, error) {
	text, tokens, err := token.Scan(file, data)
	if err != nil {
		return nil, err
	}
	refuse := func(t token.Token, why string) error {
		line, column := token.Place(text, t.Start)
		return &sexpr.Error{File: file, Line: line, Column: column, Err: errors.New(why)}
	}
	open, starts, at := []*form{{text: text}}, []int{0}, 0 // all before at has been given to a form
	for i, t := range tokens {
		f, start, end := open[len(open)-1], t.Start, t.End
		switch {
		case t.Kind == token.Form && len(open) > deepestPatched:
			return nil, refuse(t, "forms are nested too deeply to patch")
		case t.Kind == token.Form:
			inner := &form{lead: text[at:start], head: "(", title: title{keyword: keywordAfter(tokens, i)}}
			if synonym, ok := synonyms[inner.keyword]; ok {
				inner.keyword = synonym
			}
			f.forms, open, starts = append(f.forms, inner), append(open, inner), append(starts, start)
		case t.Kind == token.End:
			f.tail, f.text = text[at:end], text[starts[len(starts)-1]:end]
			open, starts = open[:len(open)-1], starts[:len(starts)-1]
		case t.Kind == token.Comment && t.Breaks > 0:
			continue
		case len(f.forms) > 0 && t.Kind != token.Comment: // it would move with the form before it
			return nil, refuse(t, "an argument cannot follow a form")
		case len(f.forms) > 0:
			last := f.forms[len(f.forms)-1]
			last.trail = text[at-len(last.trail) : end]
		case t.Kind == token.Comment:
			f.note = text[at-len(f.note) : end]
		default:
			if f.name == "" && f.head != "(" && (t.Kind == token.String || t.Kind == token.Word) {
				f.name = names.Fold(t.Text)
			}
			f.head, f.note = text[starts[len(starts)-1]:end], ""
		}
		at = end
	}
	open[0].tail = text[at:]
	return open[0], nil
}

// pairUp calls pair for each of left and the first of right with its key that has not been paired. It returns the rest.
func pairUp[K comparable](left, right []*form, key func(*form) K, pair func(l, r *form)) (restLeft, restRight []*form) {
	queues, paired := map[K][]*form{}, map[*form]bool{}
	for _, r := range right {
		queues[key(r)] = append(queues[key(r)], r)
	}
	for _, l := range left {
		if queue := queues[key(l)]; len(queue) > 0 {
			queues[key(l)], paired[queue[0]] = queue[1:], true
			pair(l, queue[0])
		} else {
			restLeft = append(restLeft, l)
		}
	}
	return restLeft, slices.DeleteFunc(slices.Clone(right), func(r *form) bool { return paired[r] })
}

func titleOf(f *form) title { return f.title }

// findIn ties a form of the old text, and those within it, to the file's.
func (f *form) findIn(source *form) {
	f.source, source.taken = source, true
	pairUp(f.forms, source.forms, titleOf, (*form).findIn)
}

type patcher struct {
	lineEnd string
	removed map[title][]*form // of the old text
	added   []*form           // of the new
}

// compare ties a form of the new text, and those within it, to the old one's.
func (p *patcher) compare(old, fresh *form) {
	fresh.old, old.taken = old, true
	gone, added := pairUp(old.forms, fresh.forms, func(f *form) string { return f.text }, p.compare)
	gone, added = pairUp(gone, added, titleOf, p.compare)
	if len(gone) == 1 && len(added) == 1 && gone[0].keyword == added[0].keyword &&
		slices.Index(old.forms, gone[0]) == slices.Index(fresh.forms, added[0]) { // it has been renamed
		p.compare(gone[0], added[0])
		return
	}
	for _, f := range gone {
		p.removed[f.title] = append(p.removed[f.title], f)
	}
	p.added = append(p.added, added...)
}

// findMoved ties each named form that is new in its place to the one that has left another.
func (p *patcher) findMoved() {
	for i := 0; i < len(p.added); i++ { // comparing adds more
		f := p.added[i]
		if gone := p.removed[f.title]; f.name != "" && len(gone) == 1 && !gone[0].taken && gone[0].source != nil {
			p.compare(gone[0], f)
		} else {
			p.added = append(p.added, f.forms...)
		}
	}
}

// A piece is one form of the result: the author's, or else one of the new text.
type piece struct{ source, fresh *form }

// arrange returns the forms within a changed one, in the author's order if the text's is the same.
func arrange(fresh *form) (pieces []piece, dropped []*form) {
	old := fresh.old
	stays, places := map[*form]*form{}, map[*form]int{}
	for i, f := range old.forms {
		places[f] = i
	}
	var kept, added []*form
	for _, f := range fresh.forms {
		if _, here := places[f.old]; here && f.old.source != nil {
			stays[f.old.source], kept = f, append(kept, f)
		} else if !here || f.old.text != f.text { // the author may have left it to a default
			added = append(added, f)
		}
	}
	spare := slices.DeleteFunc(slices.Clone(old.source.forms), func(f *form) bool { return f.taken })
	replaces := map[*form]*form{}
	added, _ = pairUp(added, spare, titleOf, func(f, source *form) { replaces[source] = f })
	reordered := !slices.IsSortedFunc(kept, func(a, b *form) int { return places[a.old] - places[b.old] })
	for _, source := range old.source.forms {
		switch f := stays[source]; {
		case f != nil && reordered:
			pieces, kept = append(pieces, piece{kept[0].old.source, kept[0]}), kept[1:]
		case f != nil:
			pieces = append(pieces, piece{source, f})
		case !source.taken:
			pieces = append(pieces, piece{source, replaces[source]})
		}
	}
	for _, f := range old.forms {
		if !f.taken && f.source != nil {
			dropped = append(dropped, f)
		}
	}
	return insert(pieces, fresh.forms, added), dropped
}

// insert puts each added form after the nearest one before it in the new text.
func insert(pieces []piece, all, added []*form) (result []piece) {
	present := map[*form]bool{}
	for _, p := range pieces {
		present[p.fresh] = true
	}
	followers, last := map[*form][]piece{}, (*form)(nil)
	for _, f := range all {
		if len(added) > 0 && f == added[0] {
			followers[last], added = append(followers[last], piece{fresh: f}), added[1:]
		} else if present[f] {
			last = f
		}
	}
	first := slices.IndexFunc(append(pieces, piece{fresh: new(form)}), func(p piece) bool { return p.fresh != nil })
	result = slices.Concat(pieces[:first], followers[nil]) // after what only the author has, such as a (from)
	delete(followers, nil)
	for _, p := range pieces[first:] {
		result = append(append(result, p), followers[p.fresh]...)
	}
	return result
}

// render returns the text for a form of the new one, whose line has the given indentation.
func (p *patcher) render(fresh *form, indent string) string {
	source, pieces, dropped := fresh, []piece(nil), []*form(nil)
	head, tail := fresh.head, ")"
	if fresh.old != nil && fresh.old.source != nil {
		if source = fresh.old.source; fresh.text == fresh.old.text {
			return reindent(source.text, indentOf(source.lead, indent), indent)
		} else if fresh.head == fresh.old.head {
			head = source.head
		}
		pieces, dropped = arrange(fresh)
		tail = reindent(source.tail, indentOf(source.lead, indent), indent)
	} else {
		for _, f := range fresh.forms {
			pieces = append(pieces, piece{fresh: f})
		}
	}
	out := line{Builder: new(strings.Builder), end: p.lineEnd}
	out.WriteString(head)
	out.comment(source.note)
	inner := indent + "  "
	if i := slices.IndexFunc(source.forms, func(f *form) bool { return strings.Contains(f.lead, "\n") }); i >= 0 && source != fresh {
		inner = indent + strings.TrimPrefix(indentOf(source.forms[i].lead, ""), indentOf(source.lead, indent))
	}
	for _, piece := range pieces {
		p.place(&out, piece, indent, inner)
	}
	for _, f := range dropped {
		for _, comment := range f.comments(nil) {
			out.space(p.lineEnd+inner, inner)
			out.comment(comment)
		}
	}
	if out.broken && !strings.Contains(tail, "\n") && source.head != "" {
		tail = p.lineEnd + indent + ")"
	}
	out.space(tail, indent)
	return out.String()
}

// place writes one piece, with what goes before and after it.
func (p *patcher) place(out *line, piece piece, outer, inner string) {
	source, lead := piece.source, " "
	if source == nil && piece.fresh.old != nil {
		source = piece.fresh.old.source // it has moved here
	}
	if source != nil {
		lead = source.lead
	}
	if piece.source == nil && strings.Contains(piece.fresh.lead, "\n") && !strings.Contains(lead, "\n") {
		lead, out.broken = p.lineEnd+inner, true
	}
	if piece.source == nil {
		lead = reindent(lead, indentOf(lead, inner), inner)
	}
	if out.space(lead, inner); piece.fresh == nil {
		out.WriteString(source.text)
	} else {
		out.WriteString(p.render(piece.fresh, indentOf(lead, outer)))
	}
	if source != nil {
		out.comment(source.trail)
	}
}

// comments appends those about a form of the old text which is gone, but for what has moved out of it.
func (f *form) comments(all []string) []string {
	if f.taken || f.source == nil {
		return all
	}
	for _, text := range [...]string{f.source.lead, f.source.note, f.source.tail, f.source.trail} {
		for line := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || c == '\r' }) {
			if i := strings.IndexByte(line, ';'); i >= 0 {
				all = append(all, strings.TrimRightFunc(line[i:], token.IsSpace))
			}
		}
	}
	for _, inner := range f.forms {
		all = inner.comments(all)
	}
	return all
}

// withComments ends a text with the comments that it lacks, such as one between two numbers that were replaced.
func (p *patcher) withComments(text, source string) string {
	tokens := func(text string) []token.Token {
		_, tokens, _ := token.Scan("", []byte(text))
		return tokens
	}
	present := map[string]int{}
	for _, t := range tokens(text) {
		if t.Kind == token.Comment {
			present[t.Text]++
		}
	}
	var lacking []string
	for _, t := range tokens(source) {
		if t.Kind != token.Comment {
			continue
		}
		if present[t.Text]--; present[t.Text] < 0 {
			lacking = append(lacking, t.Text)
		}
	}
	if lacking == nil {
		return text
	}
	return strings.TrimSuffix(text, p.lineEnd) + p.lineEnd + strings.Join(lacking, p.lineEnd) + p.lineEnd
}

// A line keeps what is written from running into a comment.
type line struct {
	*strings.Builder
	end       string
	commented bool
	broken    bool // whether a form has been given a new line
}

func (l *line) comment(text string) {
	l.WriteString(text)
	l.commented = l.commented || strings.Contains(text, ";")
}

func (l *line) space(text, indent string) {
	if rest := strings.TrimLeft(text, " \t"); l.commented && !strings.HasPrefix(rest, "\r") && !strings.HasPrefix(rest, "\n") {
		text = l.end + indent + rest
	}
	l.WriteString(text)
	l.commented = false
}

// indentOf returns the indentation of the line that a lead ends on, which is outer if it starts none.
func indentOf(lead, outer string) string {
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
		return lead[i+1:]
	}
	return outer
}

func reindent(text, from, to string) string {
	if from == to {
		return text
	}
	return strings.ReplaceAll(text, "\n"+from, "\n"+to)
}
