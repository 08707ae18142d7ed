// Package governor decides how much detail a device can afford. It knows nothing of
// assets or devices: it is given demands and budgets, and answers with levels.
//
// Detail goes as soon as a budget is exceeded. It comes back only once it fits with a
// tenth of the budget to spare, or when the budget itself is raised, so that a demand
// which hovers at the boundary changes nothing.
package governor

import "math"

// spare returns the part of a budget that returning detail may fill.
func spare(budget int64) int64 { return budget - budget/10 }

// Raised reports whether a budget has grown. Zero is no limit.
func Raised(old, now int64) bool { return old != 0 && (now == 0 || now > old) }

// An Item is something that takes memory, at one of several levels of which 0 is the finest.
type Item struct {
	Bytes      []int64 // for each level, with all the coarser ones
	Finest     int     // the finest level that is wanted
	Visibility float32 // its size on screen, in pixels
	Level      int     // what the last Plan chose

	// Settled is set by Plan. Clear it to have Level chosen afresh, without hysteresis.
	Settled bool
}

// Memory shares out a budget of bytes. The zero value is ready for use.
type Memory struct {
	Wanted, Planned int64 // of the last Plan: with nothing lowered, and as chosen
	Lowered         int   // the items that it left coarser than they want

	steps, ordered []step
}

// A step takes an item to a level from the next coarser one.
type step struct {
	bytes     int64
	item      int32
	grade     uint16 // the lowest is worth most
	returning bool   // whether it was given up before
	level     int16
}

// grades is eight for each doubling of worth. Steps are sorted by counting them, since
// comparing a large scene's would take most of a frame.
const grades = 1 << 11

func gradeOf(worth float32) uint16 { return uint16(^math.Float32bits(worth)>>20) % grades }

// incumbency is how many times more a step must be worth to displace one that is in place.
const incumbency = 4

// Plan chooses each item's Level. Every item keeps its coarsest, even beyond the budget.
// The rest goes first to the steps that have the most pixels on screen for each unit of
// their resolution, which is the square root of their bytes. A budget of zero is no limit.
func (m *Memory) Plan(items []*Item, budget int64) {
	m.Wanted, m.Lowered = 0, 0
	returning := false
	for _, it := range items {
		m.Wanted += it.Bytes[it.Finest]
		returning = returning || it.Settled && it.Level > it.Finest
	}
	if m.Planned = m.Wanted; budget == 0 || m.Wanted <= spare(budget) || m.Wanted <= budget && !returning {
		for _, it := range items {
			it.Level, it.Settled = it.Finest, true
		}
		return
	}
	m.strip(items)
	for _, s := range m.ordered {
		limit := budget
		if s.returning {
			limit = spare(budget)
		}
		if m.Planned+s.bytes <= limit && items[s.item].Level == int(s.level)+1 {
			items[s.item].Level, m.Planned = int(s.level), m.Planned+s.bytes
		}
	}
	for _, it := range items {
		if it.Level > it.Finest {
			m.Lowered++
		}
	}
}

// strip takes every item to its coarsest level, and orders the steps back by their worth.
func (m *Memory) strip(items []*Item) {
	var places [grades + 1]int32
	m.steps, m.Planned = m.steps[:0], 0
	for i, it := range items {
		coarsest, grade := len(it.Bytes)-1, uint16(0)
		for level := coarsest - 1; level >= it.Finest; level-- {
			bytes, returning := it.Bytes[level]-it.Bytes[level+1], it.Settled && level < it.Level
			worth := (1 + it.Visibility) / float32(math.Sqrt(float64(1+max(bytes, 0))))
			if returning {
				worth /= incumbency
			}
			grade = max(grade, gradeOf(worth)) // no step comes before the coarser one that it needs
			m.steps = append(m.steps, step{bytes, int32(i), grade, returning, int16(level)})
			places[grade+1]++
		}
		it.Level, it.Settled = coarsest, true
		m.Planned += it.Bytes[coarsest]
	}
	for grade := range grades {
		places[grade+1] += places[grade]
	}
	m.ordered = append(m.ordered[:0], m.steps...)
	for _, s := range m.steps {
		m.ordered[places[s.grade]] = s
		places[s.grade]++
	}
}
