package workers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/loaders"
)

// Local is the [Runner] that converts in this process.
type Local struct {
	converter *convert.Converter
	loaders   loaders.Set
	// Converters are the values of [Order.Converter] that it takes.
	Converters []string
}

// NewLocal returns a Local with the given loaders.
func NewLocal(c *convert.Converter, set loaders.Set) *Local {
	l := &Local{converter: c, loaders: set}
	for _, loader := range set {
		l.Converters = append(l.Converters, ConverterOf(loader))
	}
	return l
}

// Run carries out an order.
func (l *Local) Run(ctx context.Context, order Order, ask inputs.Ask) (Outcome, error) {
	if !slices.Contains(l.Converters, order.Converter) {
		return Outcome{}, fmt.Errorf("%w: %s", inputs.ErrNoLoader, order.Converter)
	}
	files := &inputs.Remote{Loaders: l.loaders, Ask: func(q inputs.Question) (inputs.Answer, error) {
		if i := slices.IndexFunc(order.Known, func(k Known) bool { return k.Question == q }); i >= 0 {
			answer := order.Known[i].Answer
			answer.Data = slices.Clone(answer.Data) // the loader's own, and aligned
			return answer, nil
		}
		return ask(ctx, q)
	}}
	r, err := l.converter.File(ctx, &loaders.Project{Files: files, Root: inputs.AnyRoot, Limits: order.Limits}, order.Job)
	return OutcomeOf(r, err), cmp.Or(ctx.Err(), files.Err())
}

// Vouch prepares an order for a child process. A tool may be slow to say its version, so this
// process checks that for all its children.
func (l *Local) Vouch(order Order, ask inputs.Ask) (Order, inputs.Ask) {
	vouch := func(a inputs.Answer) inputs.Answer {
		a.Vouched = inputs.Answer{Format: a.Format, Tool: a.Tool}.Loader(l.loaders) != nil
		return a
	}
	order.Known = slices.Clone(order.Known)
	for i, k := range order.Known {
		order.Known[i].Answer = vouch(k.Answer)
	}
	return order, func(ctx context.Context, q inputs.Question) (inputs.Answer, error) {
		a, err := ask(ctx, q)
		return vouch(a), err
	}
}

// OutcomeOf puts what a converter has returned as plain data.
func OutcomeOf(r convert.Result, err error) (o Outcome) {
	o.Warnings, o.Cost = inputs.Messages(inputs.AnyRoot, r.Warnings...), Cost{Wall: r.Wall, StepHits: r.StepHits}
	switch {
	case errors.Is(err, convert.ErrNeedsUsage):
		o.NeedsUsage = true
	case err != nil:
		o.Failures, o.Crashed = inputs.Messages(inputs.AnyRoot, err), errors.Is(err, convert.ErrCrashed)
	default:
		o.Assets, o.Refers, o.Uses, o.IDs = r.Assets, r.Refers, r.Uses, r.IDs
	}
	return o
}
