package cook

import "context"

// A Worker runs the jobs of a [Farm], with no access to the project's files.
// It is safe for concurrent use.
type Worker struct{}

// NewWorker returns a Worker that runs up to o.Jobs jobs at once, with o's loaders,
// registry, cache and processes. Each job brings its own settings and limits.
func NewWorker(o Options) *Worker { return &Worker{} }

// Converters lists the values of [Job.Converter] that the worker can run.
func (w *Worker) Converters() []string { return nil }

// Run converts one source, and returns the result for [Farm.Convert] to deliver. A
// source that is bad, or that crashes its converter, is a result too. The error is the
// context's, that of files, an [ErrNoWorker], or says that the job is damaged.
func (w *Worker) Run(ctx context.Context, job Job, files Files) (result []byte, err error) {
	return nil, ErrNoWorker
}

// Close ends the worker's processes. No job may be running.
func (w *Worker) Close() {}
