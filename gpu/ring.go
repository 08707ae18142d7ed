package gpu

// unstaged stands for the offset of what is not in staging memory.
const unstaged = -1

// ringAlign suits every pixel format, and keeps workers off each other's cache lines.
const ringAlign = 64

// A ring shares out staging memory, which comes back in the order that it was taken.
// Head and tail count the bytes ever taken and given back.
type ring struct {
	memory     []byte
	head, tail int64
}

// take returns the offset of size bytes, or unstaged if there is no room.
func (r *ring) take(size int64) int {
	capacity := int64(len(r.memory)) / ringAlign * ringAlign
	if size = (size + ringAlign - 1) / ringAlign * ringAlign; size > capacity {
		return unstaged
	}
	start, tail := r.head, r.tail
	if left := capacity - start%capacity; size > left {
		if start += left; tail == r.head {
			tail = start // nothing is in use, so what is skipped is free
		}
	}
	if start+size-tail > capacity {
		return unstaged
	}
	r.head = start + size
	return int(start % capacity)
}
