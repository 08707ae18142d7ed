package reuse

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/quarry/quarry/cook/internal/inputs"
)

// A Recorder answers the questions of one conversion, and lists them.
type Recorder struct {
	Ledger *Ledger
	File   string // the source

	source atomic.Pointer[reading] // between Digest and Ask

	mu       sync.Mutex
	seen     map[inputs.Question]inputs.Digest
	used     []inputs.Input
	bytes    int64
	unsteady bool
}

type reading struct {
	answer inputs.Answer
	digest inputs.Digest
}

func (r *Recorder) isSource(q inputs.Question) bool {
	return q.Kind == inputs.Content && q.File == r.File
}

// Digest is the ledger's, and lists nothing. If it has to read the source, that is probably
// new and about to be converted, so it keeps the bytes for Ask.
func (r *Recorder) Digest(q inputs.Question) inputs.Digest {
	if !r.isSource(q) {
		return r.Ledger.Digest(q)
	}
	if digest, ok := r.Ledger.remembered(q); ok {
		return digest
	}
	answer, digest := r.answer(q)
	r.source.Store(&reading{answer, digest})
	return digest
}

// answer gives up what Digest has kept, since a loader may change its bytes.
func (r *Recorder) answer(q inputs.Question) (inputs.Answer, inputs.Digest) {
	if r.isSource(q) {
		if kept := r.source.Swap(nil); kept != nil {
			return kept.answer, kept.digest
		}
	}
	return r.Ledger.answer(q)
}

// Ask is an [inputs.Ask].
func (r *Recorder) Ask(ctx context.Context, q inputs.Question) (inputs.Answer, error) {
	answer, digest := r.answer(q)
	r.mu.Lock()
	defer r.mu.Unlock()
	if earlier, again := r.seen[q]; again {
		r.unsteady = r.unsteady || earlier != digest
	} else {
		if r.seen == nil {
			r.seen = map[inputs.Question]inputs.Digest{}
		}
		r.seen[q], r.used = digest, append(r.used, inputs.Input{Question: q, Digest: digest})
		r.bytes += int64(len(answer.Data))
	}
	return answer, ctx.Err()
}

// Used returns what has been asked, in order, and the size of the files read. It is not
// steady if one question got two answers, and then no key is right for the result.
func (r *Recorder) Used() (used []inputs.Input, bytes int64, steady bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.used), r.bytes, !r.unsteady
}
