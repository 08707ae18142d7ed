package inspector

import (
	"cmp"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/quarry/quarry/db"
	"github.com/quarry/quarry/internal/names"
)

const (
	samplePeriod = 250 * time.Millisecond
	sampleCount  = int(10 * time.Minute / samplePeriod)
)

// A sample is the database at one time. Rates and frames are since the sample before.
// A budget of zero is none.
type sample struct {
	Time float64 `json:"time"` // in seconds, from the first

	Memory         int64   `json:"memory"`
	MemoryBudget   int64   `json:"memoryBudget"`
	GPU            int64   `json:"gpu"`
	GPUBudget      int64   `json:"gpuBudget"`
	Triangles      int64   `json:"triangles"`
	TriangleBudget int64   `json:"triangleBudget"`
	Frame          float64 `json:"frame"` // the longest, in milliseconds
	FrameBudget    float64 `json:"frameBudget"`
	Read           float64 `json:"read"` // bytes a second
	ReadBudget     int64   `json:"readBudget"`
	Evictions      float64 `json:"evictions"` // a second

	Loading int `json:"loading"`
	Ready   int `json:"ready"`
	Failed  int `json:"failed"`
	Nodes   int `json:"nodes"`
}

// A history is the latest samples.
type history struct {
	// Only the owner uses these.
	began, framed, sampled time.Time
	longest                time.Duration
	before                 db.Metrics

	mu    sync.Mutex
	ring  [sampleCount]sample
	count int // of all that were ever taken
}

// note is told of each frame, and takes a sample when one is due.
func (h *history) note(now time.Time, d *db.DB, gpu *db.GPU) {
	if h.began.IsZero() {
		h.began, h.framed, h.sampled, h.before = now, now, now.Add(-samplePeriod), d.Metrics()
	}
	h.longest, h.framed = max(h.longest, now.Sub(h.framed)), now
	period := now.Sub(h.sampled)
	if period < samplePeriod {
		return
	}
	m, budget := d.Metrics(), d.Profile()
	s := sample{
		Time: now.Sub(h.began).Seconds(), Memory: m.Bytes, MemoryBudget: m.Budget,
		Frame: h.longest.Seconds() * 1000, FrameBudget: budget.FrameTime.Seconds() * 1000,
		Read: float64(m.BytesRead-h.before.BytesRead) / period.Seconds(), ReadBudget: budget.ReadRate / 8,
		Evictions: float64(m.Evictions-h.before.Evictions) / period.Seconds(),
		Loading:   m.States[db.Loading], Ready: m.States[db.Ready], Failed: m.States[db.Failed], Nodes: d.Scene().Len(),
	}
	if gpu != nil {
		stats := gpu.Stats()
		s.GPU, s.GPUBudget = stats.Bytes, int64(budget.GPUMemory)
		s.Triangles, s.TriangleBudget = stats.Triangles, budget.Triangles
	}
	h.sampled, h.longest, h.before = now, 0, m

	h.mu.Lock()
	defer h.mu.Unlock()
	h.ring[h.count%sampleCount] = s
	h.count++
}

// since returns the samples from the given number on, and the number of the next.
func (h *history) since(first int) (samples []sample, next int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if first > h.count { // it was given by an earlier run of the game
		first = 0
	}
	samples = []sample{}
	for i := max(first, h.count-sampleCount); i < h.count; i++ {
		samples = append(samples, h.ring[i%sampleCount])
	}
	return samples, h.count
}

type status struct {
	Title   string   `json:"title"`
	HasGPU  bool     `json:"hasGPU"`
	Samples []sample `json:"samples"`
	Next    int      `json:"next"`
}

func (in *Inspector) status(r *http.Request) (any, error) {
	var paks []string
	for _, path := range in.d.Mounts() {
		paks = append(paks, filepath.Base(path))
	}
	s := status{Title: names.Printable(cmp.Or(in.options.Title, strings.Join(paks, ", "))), HasGPU: in.options.GPU != nil}
	s.Samples, s.Next = in.history.since(number(r, "since", mostRows))
	return s, nil
}
