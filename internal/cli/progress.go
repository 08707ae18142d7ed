package cli

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/quarry/quarry/internal/names"
)

const (
	progressDelay = time.Second
	progressRate  = 100 * time.Millisecond
)

// A progress shows a bar on a terminal once a command has run for a second, and
// leaves no trace of it. The nil *progress shows nothing.
type progress struct {
	latest atomic.Pointer[stage]
	finish func()
}

type stage struct {
	done, total int
	name        string
}

func startProgress(p Program, command string) *progress {
	if !p.Terminal {
		return nil
	}
	var drawing sync.WaitGroup
	quit, bar := make(chan struct{}), &progress{}
	bar.latest.Store(&stage{})
	bar.finish = sync.OnceFunc(func() { close(quit); drawing.Wait() })
	drawing.Go(func() {
		select {
		case <-time.After(progressDelay):
			bar.draw(p.Stderr, command, quit)
		case <-quit:
		}
	})
	return bar
}

// set says how far the command has come. Until it is called, only time is shown to pass.
func (p *progress) set(done, total int, name string) {
	if p != nil {
		p.latest.Store(&stage{done, total, name})
	}
}

// stop takes the bar away for good, so that other text can be written.
func (p *progress) stop() {
	if p != nil {
		p.finish()
	}
}

func (p *progress) draw(terminal io.Writer, command string, quit <-chan struct{}) {
	const width = 30
	screen := mpb.New(mpb.WithOutput(terminal), mpb.WithAutoRefresh(), mpb.WithRefreshRate(progressRate))
	bar := screen.AddBar(0, mpb.BarWidth(width),
		mpb.PrependDecorators(decor.Name(command+" "), decor.NewElapsed(decor.ET_STYLE_GO, time.Now().Add(-progressDelay))),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return p.latest.Load().String() })))
	defer screen.Wait()
	defer bar.Abort(true)
	for tick := time.Tick(progressRate); ; {
		s := p.latest.Load()
		bar.SetTotal(int64(max(s.total, 1)), false)
		bar.SetCurrent(int64(s.done))
		select {
		case <-tick:
		case <-quit:
			return
		}
	}
}

func (s *stage) String() string {
	if s.total == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d %s", s.done, s.total, names.Printable(s.name))
}
