package tree

import (
	"strconv"
	"strings"
)

// Millions of records take seconds and gigabytes to make. So a file that is large enough to
// pass the limit with them is first weighed, by a copy of its parser that makes nothing.
// Damage is left for the parser itself to report.

// mayOverspend reports whether a file of the given size could be more records than the budget allows.
func (b budget) mayOverspend(size int) bool { return b.spend(int64(size)*nodeSize/2) != nil }

func (p asciiParser) weigh() (err error) {
	for err == nil && p.more() {
		switch word, name := p.word(); {
		case p.eat('"'):
			_, p.rest, _ = strings.Cut(p.rest, `"`)
			err = p.spend(valueSize)
		case word == "":
			p.rest = p.rest[1:]
		case name:
			p.rest, err = p.rest[len(word):], p.spend(nodeSize)
		case word[0] == '*':
			count, _ := strconv.ParseUint(word[1:], 10, 32)
			_, p.rest, _ = strings.Cut(p.rest, "}")
			err = p.spend(int64(count) * elementSize)
		default:
			p.rest, err = p.rest[len(word):], p.spend(valueSize)
		}
	}
	return err
}

func (p binaryParser) weigh() error {
	for section := uint64(0); ; { // where the outermost record ends
		start := uint64(p.at)
		head, err := p.take(uint64(3*p.word+1), len(p.data))
		if err != nil {
			return nil
		}
		stop, count, size := p.unsigned(head), p.unsigned(head[p.word:]), p.unsigned(head[2*p.word:])
		if start >= section {
			section = stop
		}
		if _, err := p.take(size+uint64(head[3*p.word]), len(p.data)); err != nil || section == 0 || count > min(size, uint64(len(p.data))) {
			return nil
		}
		if stop == 0 {
			continue
		}
		if err := p.spend(nodeSize + int64(count)*valueSize); err != nil {
			return err
		}
	}
}
