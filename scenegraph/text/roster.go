package text

import (
	"fmt"

	"github.com/quarry/quarry/internal/names"
	"github.com/quarry/quarry/serialize/sexpr"
)

// A roster numbers the names that a file defines for one kind of thing.
type roster struct {
	what    string
	names   []string
	numbers map[string]uint32
}

// A mention is the use of a name, which the file may define later.
type mention struct {
	name string
	pos  sexpr.Pos
}

func (p *parser) mention() mention {
	name := p.Text()
	return mention{name, p.Pos()}
}

// define reads a new name, and gives it a number.
func (r *roster) define(p *parser, number int) string {
	name := p.Text()
	if _, taken := r.numbers[name]; taken {
		p.Failf("there is a %s %q already: rename one", r.what, name)
	}
	if r.numbers == nil {
		r.numbers = map[string]uint32{}
	}
	r.names, r.numbers[name] = append(r.names, name), uint32(number)
	return name
}

func (r *roster) find(p *parser, m mention) uint32 {
	number, ok := r.numbers[m.name]
	if !ok && p.Err() == nil {
		p.FailAt(m.pos, fmt.Errorf("no %s is called %q: %s", r.what, m.name, names.Suggest(m.name, r.names)))
	}
	return number
}

// distinct fails if two things of one kind share a name, which their text could not tell apart.
func (w printer) distinct(what string, names []string) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[name] {
			w.Failf("two %s are called %q", what, name)
		}
		seen[name] = true
	}
}
