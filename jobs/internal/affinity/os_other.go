//go:build !linux && !windows

package affinity

// Here threads cannot be bound, so there is no CPU to reserve.

func allowed() []int       { return nil }
func current() int         { return -1 }
func leadsProcess() bool   { return false }
func coreOf(id int) int    { return id }
func bind(int) func() bool { return nil }
