package affinity

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChoose(t *testing.T) {
	eight := []int{0, 1, 2, 3, 4, 5, 6, 7}
	pairs := func(id int) int { return id / 2 }
	for name, c := range map[string]struct {
		n, caller int
		allowed   []int
		taken     map[int]bool
		want      []int
	}{
		"whole cores first":         {n: 3, caller: 2, allowed: eight, want: []int{4, 6, 0}},
		"the caller's sibling last": {n: 99, caller: 0, allowed: eight, want: []int{2, 4, 6, 7, 5, 3, 1}},
		"only within the mask":      {n: 4, caller: 9, allowed: []int{3, 9}, want: []int{3}},
		"an unknown caller":         {n: 4, caller: -1, allowed: []int{3, 9}, want: []int{9}},
		"not beside a taken CPU":    {n: 1, caller: 0, allowed: eight, taken: map[int]bool{2: true}, want: []int{4}},
		"the last CPU stays free":   {n: 1, caller: 1, allowed: []int{0, 1}, taken: map[int]bool{1: true}},
		"no mask":                   {n: 1},
	} {
		assert.Equal(t, c.want, choose(c.n, c.allowed, c.caller, c.taken, pairs), name)
	}
}
