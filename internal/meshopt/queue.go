package meshopt

import "math"

// A queue gives out the cheapest of its items first, telling costs apart to
// about a tenth. Equal ones leave in the order in which they came, which keeps
// neighbours in memory together.
type queue struct {
	buckets [1 << (31 - rankShift)][]uint32
	lowest  int // no bucket below this has items
}

const rankShift = 20 // leaves a float32's exponent and three bits more

func rank(cost float64) int { return int(math.Float32bits(float32(cost)) &^ (1 << 31) >> rankShift) }

func (q *queue) push(item uint32, cost float64) {
	r := rank(cost)
	q.buckets[r], q.lowest = append(q.buckets[r], item), min(q.lowest, r)
}

// pop returns none if the queue is empty.
func (q *queue) pop() uint32 {
	for ; q.lowest < len(q.buckets); q.lowest++ {
		if bucket := q.buckets[q.lowest]; len(bucket) > 0 {
			q.buckets[q.lowest] = bucket[1:]
			return bucket[0]
		}
	}
	return none
}

// due reports whether an item of this cost is as cheap as the one just popped.
func (q *queue) due(cost float64) bool { return rank(cost) <= q.lowest }
