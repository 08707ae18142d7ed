package reuse

import (
	"cmp"

	"github.com/quarry/quarry/cook/internal/inputs"
)

// Contents returns the SHA-256 that each file had when it was last read, whether or not it still exists.
func (l *Ledger) Contents() map[string]inputs.Digest {
	l.mu.Lock()
	defer l.mu.Unlock()
	contents := map[string]inputs.Digest{}
	for file, p := range l.pages {
		if p.Digest != (inputs.Digest{}) {
			contents[file] = p.Digest
		} else if p.Last != nil {
			for _, input := range p.Last.Inputs {
				if input.Kind == inputs.Content && input.File == file {
					contents[file] = input.Digest
				}
			}
		}
	}
	return contents
}

// Spare has the next Save keep a file's page, although the file is gone.
func (l *Ledger) Spare(file string) {
	l.edit(file, func(p *page) { p.Went, l.spared = cmp.Or(p.Went, l.era), append(l.spared, file) })
}

// Predates reports whether a file was seen before another, which has been spared, was missed.
func (l *Ledger) Predates(file, spared string) bool {
	came := l.page(file).Came
	return came > 0 && came < l.page(spared).Went
}
