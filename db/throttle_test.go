package db

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// These run on a fake clock, so the times are exact.

const megabyteASecond = 8_000_000

func TestTheRateIsSharedByAllReaders(t *testing.T) {
	for _, piece := range []int64{1000, 50_000, 1_000_000} {
		synctest.Test(t, func(t *testing.T) {
			d, start := new(DB), time.Now()
			d.SetReadRate(megabyteASecond)
			var all sync.WaitGroup
			for range readers {
				all.Go(func() {
					for range 1_000_000 / piece {
						assert.NoError(t, d.throttle(new(load), piece))
					}
				})
			}
			all.Wait()
			assert.InDelta(t, readers, time.Since(start).Seconds(), 0.02, "pieces of %d bytes", piece)
		})
	}
}

func TestAThrottledReadNoticesChanges(t *testing.T) {
	for want, change := range map[error]func(*DB, *load){
		nil:          func(d *DB, _ *load) { d.SetReadRate(0) },
		errCancelled: func(_ *DB, l *load) { l.cancelled.Store(true) },
	} {
		synctest.Test(t, func(t *testing.T) {
			d, l, start := new(DB), new(load), time.Now()
			d.SetReadRate(megabyteASecond)
			time.AfterFunc(time.Second, func() { change(d, l) })
			assert.Equal(t, want, d.throttle(l, 1<<30))
			assert.InDelta(t, 1, time.Since(start).Seconds(), 0.02)
		})
	}
}
