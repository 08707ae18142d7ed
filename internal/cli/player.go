package cli

import (
	"math"
	"time"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/handle"
	"github.com/quarry/quarry/jobs"
)

const frameSeconds = 1.0 / 60

// A player runs scenes as an engine would, and keeps the score.
type player struct {
	*invocation
	d         *db.DB
	trace     *jobs.Trace
	budget    int64
	minFrames int

	ready                         map[handle.ID]bool // false for an asset that has failed
	failures                      []error
	scenes, rounds, frames, nodes int
	loading                       time.Duration
	updating                      time.Duration // one full update of each round
	overBudget                    bool
}

func newPlayer(in *invocation, d *db.DB, minFrames int, o db.Options) *player {
	return &player{invocation: in, d: d, trace: o.Jobs.Trace, budget: o.Budget, minFrames: minFrames, ready: map[handle.ID]bool{}}
}

// play runs the cast in order, as many at a time as fit the budget.
func (p *player) play(cast []db.Info) error {
	var found []handle.Handle
	for _, info := range cast {
		if h, err := p.d.FindID(info.ID); err != nil {
			p.fail(info.ID, err)
		} else {
			found = append(found, h)
		}
	}
	rounds, err := plan(p.d, found, p.budget)
	if err != nil {
		return err
	}
	for _, r := range rounds {
		if err := p.playRound(r); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) fail(id handle.ID, err error) {
	p.ready[id], p.failures = false, append(p.failures, err)
}

func (p *player) playRound(r *round) error {
	start, g := time.Now(), p.d.Scene()
	request, err := p.request(r)
	if err != nil {
		return err
	}
	defer request.Release()
	roots := p.spawn(r.cast)
	if err := p.runFrames(request, start); err != nil {
		return err
	}
	p.failures = append(p.failures, request.Err())
	for h := range r.needs {
		id := p.d.Identify(h).ID
		if ready, known := p.ready[id]; ready || !known {
			p.ready[id] = p.d.State(h) == db.Ready
		}
	}
	p.rounds, p.scenes, p.nodes = p.rounds+1, p.scenes+len(roots), p.nodes+g.Len()
	p.updating += p.timeFullUpdate()
	p.overBudget = p.overBudget || p.d.Metrics().OverBudget
	for _, root := range roots {
		if err := g.Destroy(root); err != nil {
			return err
		}
	}
	return nil
}

// request starts loading a round, having first made room for it, as a game does between levels.
func (p *player) request(r *round) (*db.Request, error) {
	ids := make([]string, len(r.cast))
	for i, h := range r.cast {
		ids[i] = p.d.Identify(h).ID.String()
	}
	p.d.SetStreaming(false)
	defer p.d.SetStreaming(true)
	request, err := p.d.Request(p.ctx, jobs.Normal, ids...) // which keeps what the last round shares with this one
	p.d.SetBudget(max(p.budget-r.absent(p.d), 1))
	p.d.Update()
	p.d.SetBudget(p.budget)
	return request, err
}

func (p *player) spawn(cast []handle.Handle) (roots []handle.Handle) {
	g := p.d.Scene()
	for _, h := range cast {
		if g.Type(h) != asset.SceneType.ID() {
			continue
		}
		if root, err := g.Spawn(g.Root(), h); err != nil {
			p.fail(p.d.Identify(h).ID, err)
		} else {
			roots = append(roots, root)
		}
	}
	return roots
}

// runFrames updates until the request is done and enough frames have passed.
func (p *player) runFrames(request *db.Request, start time.Time) error {
	const idle = 500 * time.Microsecond // leaves the CPU to the loads, as waiting for a display would
	for frame, loaded := 0, false; frame < p.minFrames || !loaded; frame++ {
		if err := p.ctx.Err(); err != nil {
			return err
		}
		began := time.Now()
		p.d.Animator().Advance(frameSeconds)
		p.d.Update()
		p.trace.Span("frames", "frame", "", began, time.Now())
		p.frames++
		switch {
		case loaded:
			p.progress.set(frame, p.minFrames, "frames")
		case request.Done():
			loaded, p.loading = true, p.loading+time.Since(start)
		default:
			arrived := request.Progress()
			p.progress.set(arrived.Assets, arrived.TotalAssets, "assets")
			time.Sleep(idle)
		}
	}
	return p.ctx.Err()
}

// timeFullUpdate returns how long the graph takes to update every node: the best
// of several samples, each long enough for a coarse clock.
func (p *player) timeFullUpdate() time.Duration {
	const samples, sampleTime = 5, 500 * time.Microsecond
	g, best := p.d.Scene(), time.Duration(math.MaxInt64)
	for range samples {
		start, updates := time.Now(), time.Duration(0)
		for ; updates == 0 || time.Since(start) < sampleTime; updates++ {
			g.SetLocal(g.Root(), g.Local(g.Root()))
			g.Update()
		}
		best = min(best, time.Since(start)/updates)
	}
	return best
}
