// Package reuse finds the results of earlier conversions, and says why there is none.
//
// What a conversion reads is known only once it has run, so a result is found along a
// chain. The first key covers the job and the source. Its value is either the result or
// more questions; the next key covers the last one and today's answers to those. So every
// value is right for its key for ever, and none has to be updated.
package reuse

import (
	"context"
	"slices"

	"github.com/quarry/quarry/cook/internal/cache"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/cook/internal/workers"
)

// A link has either questions or a product, without its bulk.
type link struct {
	Questions []inputs.Question
	Product   *workers.Product
}

// A Chain leads to the result of one job.
type Chain struct {
	Job    cache.Key // covers all but the project's files
	File   string
	Digest func(inputs.Question) inputs.Digest
}

// follow returns the first key that has no questions, with its product if it has one.
func (c Chain) follow(ctx context.Context, s cache.Store) (key cache.Key, asked []inputs.Input, p *workers.Product) {
	key = c.Job
	for questions := inputs.About(c.File); len(questions) > 0; {
		key, asked = c.step(key, asked, questions)
		next, _ := cache.Load[link](ctx, s, key)
		questions, p = next.Questions, next.Product
	}
	return key, asked, p
}

func (c Chain) step(key cache.Key, asked []inputs.Input, questions []inputs.Question) (cache.Key, []inputs.Input) {
	for _, q := range questions {
		asked = append(asked, inputs.Input{Question: q, Digest: c.Digest(q)})
	}
	return wire.Hash(key, asked), asked
}

// Get returns the job's product and all that this may depend on, or nil.
func (c Chain) Get(ctx context.Context, s cache.Store) (*workers.Product, []inputs.Input) {
	if _, asked, p := c.follow(ctx, s); p != nil && cache.GetBulk(ctx, s, p.Assets) {
		return p, asked
	}
	return nil, nil
}

// Put stores a product that was made from the given inputs.
func (c Chain) Put(ctx context.Context, s cache.Store, p workers.Product, used []inputs.Input) {
	c.put(ctx, s, p, used, true)
}

// Offer is Put, except that it trusts a store which has the product's header to have its bulk.
func (c Chain) Offer(ctx context.Context, s cache.Store, p workers.Product, used []inputs.Input) {
	c.put(ctx, s, p, used, false)
}

func (c Chain) put(ctx context.Context, s cache.Store, p workers.Product, used []inputs.Input, again bool) {
	// A file may have changed since it was read. What was read is what counts.
	then, now := map[inputs.Question]inputs.Digest{}, c.Digest
	for _, input := range used {
		then[input.Question] = input.Digest
	}
	c.Digest = func(q inputs.Question) inputs.Digest {
		if digest, ok := then[q]; ok {
			return digest
		}
		return now(q)
	}
	key, asked, old := c.follow(ctx, s)
	if old != nil && !again {
		return
	}
	covered := map[inputs.Question]bool{}
	for _, input := range asked {
		covered[input.Question] = true
	}
	var more []inputs.Question
	for _, input := range slices.DeleteFunc(slices.Clone(used), func(i inputs.Input) bool { return covered[i.Question] }) {
		more = append(more, input.Question)
	}
	p.Assets = cache.PutBulk(ctx, s, p.Assets)
	if len(more) > 0 {
		s.Put(ctx, key, wire.Marshal(link{Questions: more}))
		key, _ = c.step(key, asked, more)
	}
	s.Put(ctx, key, wire.Marshal(link{Product: &p}))
}
