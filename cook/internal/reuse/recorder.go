package reuse

import (
	"context"
	"slices"
	"sync"

	"github.com/quarry/quarry/cook/internal/inputs"
)

// A Recorder answers the questions of one conversion, and lists them.
type Recorder struct {
	Ledger *Ledger

	mu       sync.Mutex
	seen     map[inputs.Question]inputs.Digest
	used     []inputs.Input
	bytes    int64
	unsteady bool
}

// Ask is an [inputs.Ask].
func (r *Recorder) Ask(ctx context.Context, q inputs.Question) (inputs.Answer, error) {
	answer, digest := r.Ledger.answer(q)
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
