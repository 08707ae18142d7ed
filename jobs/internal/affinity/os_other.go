//go:build !linux && !windows

package affinity

// Here threads cannot be bound, so there is no CPU to reserve.

type thread struct{}

func allowed() []int          { return nil }
func current() int            { return -1 }
func leadsProcess() bool      { return false }
func coreOf(id int) int       { return id }
func bind(int) *thread        { return nil }
func (*thread) move(int) bool { return false }
func (*thread) restore() bool { return false }

// Yield does nothing here.
func Yield() {}
