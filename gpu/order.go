package gpu

import "cmp"

// order is a heap of the contents that can be worked on, the most pressing first.
type order []*content

func (h order) Len() int { return len(h) }

func (h order) Less(i, j int) bool {
	a, b := h[i], h[j]
	return cmp.Or(
		cmp.Compare(b.priority, a.priority),
		cmp.Compare(a.steps[0].cost, b.steps[0].cost),
		cmp.Compare(a.serial, b.serial)) < 0
}

func (h order) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].rank, h[j].rank = i, j
}

func (h *order) Push(x any) {
	c := x.(*content)
	c.rank, *h = len(*h), append(*h, c)
}

func (h *order) Pop() any {
	last := len(*h) - 1
	c := (*h)[last]
	(*h)[last], *h, c.rank = nil, (*h)[:last], -1
	return c
}
