package video

import "iter"

// A cutter splits the first node off a list of MP4 boxes or Matroska elements.
// The body and the rest are nil if the node does not fit.
type cutter[Kind comparable] func(data []byte) (kind Kind, body, rest []byte)

// all yields the bodies of the nodes in data that are of the wanted kind.
func (cut cutter[Kind]) all(data []byte, wanted Kind) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := data; len(rest) > 0; {
			kind, body, after := cut(rest)
			if kind == wanted && body != nil && !yield(body) {
				return
			}
			rest = after
		}
	}
}

// find returns the body of the first node at a path, or nil.
func (cut cutter[Kind]) find(data []byte, path ...Kind) []byte {
	if len(path) == 0 {
		return data
	}
	for body := range cut.all(data, path[0]) {
		return cut.find(body, path[1:]...)
	}
	return nil
}

// broken returns the kind and the offset of the first node that does not fit, if there is one.
func (cut cutter[Kind]) broken(data []byte) (kind Kind, offset int) {
	for rest := data; len(rest) > 0; {
		next, body, after := cut(rest)
		if body == nil {
			return next, len(data) - len(rest)
		}
		rest = after
	}
	return kind, 0
}
