package gpu

// WaitForWorkers returns when every transfer is prepared.
func (q *Queue) WaitForWorkers() {
	if q.jobs != nil {
		_ = q.jobs.Wait(&q.workers)
	}
}
