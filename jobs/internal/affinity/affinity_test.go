package affinity

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChoose(t *testing.T) {
	for name, c := range map[string]struct {
		caller  int
		allowed []int
		want    []int
	}{
		"whole cores first, the caller's sibling last": {2, []int{0, 1, 2, 3, 4, 5, 6, 7}, []int{4, 6, 0, 5, 7, 1, 3}},
		"only within the mask":                         {9, []int{3, 9}, []int{3}},
		"an unknown caller":                            {-1, []int{3, 9}, []int{3, 9}},
		"one CPU":                                      {0, []int{0}, nil},
		"no mask":                                      {0, nil, nil},
	} {
		var m machine
		for _, id := range c.allowed {
			m = append(m, logical{id: id, core: id / 2})
		}
		var got []int
		taken := map[int]bool{}
		for id := m.choose(c.caller, taken); id >= 0; id = m.choose(c.caller, taken) {
			got, taken[id] = append(got, id), true
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestThreadMovesOutOfTheCallersWay(t *testing.T) {
	cpus := Reserve(1)
	if len(cpus) == 0 {
		t.Skip("threads cannot be bound here")
	}
	worker, home := &cpus[0], cpus[0].id
	where, wake := make(chan int), make(chan bool)
	worker.Go(func() {
		where <- current()
		<-wake
		moved := current()
		worker.Release()
		where <- moved
	})
	assert.Equal(t, home, <-where)

	caller := &CPU{id: home}
	caller.Go(func() {
		worker.AvoidCaller()
		caller.Release()
		close(wake)
	})
	assert.NotEqual(t, home, <-where)
	assert.Equal(t, len(worker.among), worker.among.free(reserved))
}
