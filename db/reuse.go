package db

// A chain is a doubly linked list whose items hold their own links, so that joining allocates nothing.
type chain[T any] struct {
	first, last *link[T]
	length      int
}

// A link is an item's place in a chain. It is zero while the item is in none.
type link[T any] struct {
	item           *T
	previous, next *link[T]
}

func (l *link[T]) listed() bool { return l.item != nil }

func (c *chain[T]) push(l *link[T], item *T) {
	if *l = (link[T]{item: item, previous: c.last}); c.last == nil {
		c.first = l
	} else {
		c.last.next = l
	}
	c.last = l
	c.length++
}

func (c *chain[T]) remove(l *link[T]) {
	if l.previous == nil {
		c.first = l.next
	} else {
		l.previous.next = l.next
	}
	if l.next == nil {
		c.last = l.previous
	} else {
		l.next.previous = l.previous
	}
	*l = link[T]{}
	c.length--
}

// spares keeps some ended values for reuse, so that steady streaming allocates nothing.
type spares[T any] []*T

func (s *spares[T]) take() (spare *T) {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	spare, (*s)[last], *s = (*s)[last], nil, (*s)[:last]
	return spare
}

func (s *spares[T]) keep(spare *T) {
	const most = 1024
	if len(*s) < most {
		*s = append(*s, spare)
	}
}

// zeros returns n zero values, in the memory of s if they fit.
func zeros[T any](s []T, n int) []T {
	if s == nil || cap(s) < n {
		return make([]T, n)
	}
	clear(s[:n])
	return s[:n]
}
