package reuse

import "github.com/quarry/quarry/cook/internal/inputs"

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
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spared = append(l.spared, file)
}
