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

// A link has either more questions, or a product without its bulk.
type link struct {
	Questions []inputs.Question
	Product   *workers.Product
	// Used is what the product was made from. The links before it may ask more, since
	// they were written for a conversion that got other answers.
	Used []inputs.Input
}

// A Chain leads to the result of one job.
type Chain struct {
	Job    cache.Key // covers all but the project's files
	File   string
	Digest func(inputs.Question) inputs.Digest
}

// follow returns the first link that has no questions, which is empty if it is not
// stored; its key; and the questions on the way there. A link that asks one of those again
// is unsound, and counts as not stored; so does the end of a chain that seems to have none.
func (c Chain) follow(ctx context.Context, s cache.Store) (last link, key cache.Key, asked map[inputs.Question]bool) {
	const longest = 1000
	key, last.Questions, asked = c.Job, inputs.About(c.File), map[inputs.Question]bool{}
	for links := 1; len(last.Questions) > 0; links++ {
		for _, q := range last.Questions {
			asked[q] = true
		}
		key = c.next(key, last.Questions)
		last, _ = cache.Load[link](ctx, s, key)
		if links == longest || slices.ContainsFunc(last.Questions, func(q inputs.Question) bool { return asked[q] }) {
			last = link{}
		}
	}
	return last, key, asked
}

func (c Chain) next(key cache.Key, questions []inputs.Question) cache.Key {
	answers := make([]inputs.Digest, len(questions))
	for i, q := range questions {
		answers[i] = c.Digest(q)
	}
	return wire.Hash(key, questions, answers)
}

// Get returns the job's product and what this was made from, or nil.
func (c Chain) Get(ctx context.Context, s cache.Store) (*workers.Product, []inputs.Input) {
	if last, _, _ := c.follow(ctx, s); last.Product != nil && cache.GetBulk(ctx, s, last.Product.Assets) {
		return last.Product, last.Used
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
	old, key, asked := c.follow(ctx, s)
	if old.Product != nil && !again {
		return
	}
	var more []inputs.Question
	for _, input := range used {
		if !asked[input.Question] {
			more = append(more, input.Question)
		}
	}
	p.Assets = cache.PutBulk(ctx, s, p.Assets)
	if len(more) > 0 {
		s.Put(ctx, key, wire.Marshal(link{Questions: more}))
		key = c.next(key, more)
	}
	s.Put(ctx, key, wire.Marshal(link{Product: &p, Used: used}))
}
