package db

import "time"

// Metrics are a database's counts, now and since it was opened.
type Metrics struct {
	States   [8]int // the assets that have handles, by State, with room for further states
	Queued   int    // loads that are waiting to be read
	InFlight int    // loads being read or decoded

	Bytes      int64 // of bulk data in memory, mapped or decoded, counting shared data once
	PeakBytes  int64
	Budget     int64
	OverBudget bool  // as of the last Update, with nothing left to evict
	BytesRead  int64 // by the loads that succeeded, as stored

	// A hit is the first reference to an asset that is still cached, and a miss to one that is not.
	Hits, Misses int64
	Evictions    int64

	// Loads are timed from being asked for until their data has arrived.
	Loads                 int64
	LoadTime, SlowestLoad time.Duration
}

// Metrics returns the current counts. It is safe at any time.
func (d *DB) Metrics() Metrics {
	d.mu.Lock()
	defer d.mu.Unlock()
	m := d.metrics
	m.InFlight = d.inFlight
	return m
}

// HitRatio returns the share of first references that found their asset cached.
func (m Metrics) HitRatio() float64 { return float64(m.Hits) / float64(max(m.Hits+m.Misses, 1)) }

// MeanLoad returns how long a load has taken on average.
func (m Metrics) MeanLoad() time.Duration { return m.LoadTime / time.Duration(max(m.Loads, 1)) }

func (m *Metrics) noteLoad(took time.Duration) {
	m.Loads, m.LoadTime, m.SlowestLoad = m.Loads+1, m.LoadTime+took, max(m.SlowestLoad, took)
}
