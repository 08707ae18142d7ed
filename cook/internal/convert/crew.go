package convert

import (
	"context"
	"sync"
	"sync/atomic"
)

// A crew bounds the goroutines that are converting: each holds one place in the channel.
//
// Unlike a work-stealing scheduler, it never has a waiting goroutine take up other
// work, which could be to wait for a memo entry that the same goroutine is computing.
type crew chan struct{}

// each calls body for 0 to n-1, on the calling goroutine and on as many others as
// places fall free. It stops early if the context ends, and passes on a panic.
func (c crew) each(ctx context.Context, n int, body func(i int)) {
	var (
		next    atomic.Int64
		crash   atomic.Pointer[crashed]
		helpers sync.WaitGroup
		work    func()
	)
	work = func() {
		defer func() {
			if cause := recover(); cause != nil {
				crash.Store(new(withPlace(cause)))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			if i+1 < n && c.tryJoin() {
				helpers.Go(func() { work(); <-c })
			}
			body(i)
		}
	}
	work()
	helpers.Wait()
	if cause := crash.Load(); cause != nil {
		panic(*cause)
	}
}

func (c crew) tryJoin() bool {
	select {
	case c <- struct{}{}:
		return true
	default:
		return false
	}
}

// split is each for ranges that cover 0 to n.
func (c crew) split(ctx context.Context, n int, body func(lo, hi int)) {
	const piecesEach = 16
	size := max(n/(piecesEach*cap(c)), 1)
	c.each(ctx, (n+size-1)/size, func(i int) { body(i*size, min((i+1)*size, n)) })
}
