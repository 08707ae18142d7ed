// Package workers runs conversions, in this process or in a pool of others. An [Order]
// and its [Outcome] are plain data, and are the same for a child process and a farm.
package workers

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/cook/internal/convert"
	"github.com/quarry/quarry/cook/internal/inputs"
	"github.com/quarry/quarry/cook/internal/meshes"
	"github.com/quarry/quarry/cook/internal/textures"
	"github.com/quarry/quarry/cook/internal/wire"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/loaders"
	"github.com/quarry/quarry/serialize/pak"
)

// An Order is one file to convert.
type Order struct {
	Converter string // as ConverterOf gives it
	Job       convert.Job
	Limits    asset.Limits
	Known     []Known // answers that save asking
}

// Known is a question with its answer.
type Known struct {
	Question inputs.Question
	Answer   inputs.Answer
}

// An Outcome is what came of an order.
type Outcome struct {
	Product
	Failures []inputs.Message
	Crashed  bool             // the failure is no fault of the source, as far as is known
	Stumbles []inputs.Message // of a first try that crashed, if the second did not
	Cost     Cost
}

// A Product is the part of an outcome that depends only on the order and the answers.
type Product struct {
	Assets     []*pak.Encoded
	Warnings   []inputs.Message
	Refers     []asset.Dep
	Uses       []convert.Use
	IDs        []handle.ID
	NeedsUsage bool // see convert.ErrNeedsUsage
}

// Cost is what a conversion took. CPU and PeakBytes are known only of a child process.
type Cost struct {
	Wall, CPU time.Duration
	PeakBytes int64
	StepHits  int
}

// A Runner carries out orders. A bad source is an outcome. The error is the context's,
// that of ask, or an [inputs.ErrNoLoader].
type Runner interface {
	Run(ctx context.Context, order Order, ask inputs.Ask) (Outcome, error)
}

// TypesOf identifies the layout of a registry's types.
func TypesOf(r *asset.Registry) (types []string) {
	for _, t := range r.Types() {
		types = append(types, fmt.Sprint(t.Name, " ", t.Version, t.Size))
	}
	return types
}

var (
	pipeline = wire.Hash(convert.Version, textures.Version, meshes.Version, pak.FormatVersion, TypesOf(asset.NewRegistry()))
	unusual  = regexp.MustCompile(`[^A-Za-z0-9_]`)
)

// ConverterOf names a loader, its version and the versions of all that follows it, in
// characters that any message queue allows.
func ConverterOf(l *loaders.Loader) string {
	all := wire.Hash(pipeline, inputs.FormatOf(l))
	return fmt.Sprintf("%s-%d-%x", unusual.ReplaceAllString(l.Name, "_"), l.Version, all[:8])
}
