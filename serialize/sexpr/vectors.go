package sexpr

import "unsafe"

//go:generate go run -C ../../internal/kernel/gen ./sexpr -out ../../../serialize/sexpr/vector_amd64.s

// Vectors is a shortcut to take just before [Reader.Forms] with the same k, for the forms that make up
// most of a large file. It looks for k's first keywords in order, the ith with counts[i] numbers,
// from 1 to 4, which go to dst[i]. It returns a bit for each form that it has read, and the
// rest of dst is then undefined.
//
// It reads only forms that are laid out as a [Writer] does it, and never fails: what it leaves,
// Forms yields as usual. It does not change [Reader.Pos].
func (r *Reader) Vectors(k *Keywords, counts []int, dst [][4]float32) (read uint64) {
	if r.form.depth >= r.allowed {
		return 0
	}
	text, at := r.text, r.at
	for i, count := range counts {
		rest := text[at:]
		if len(rest) < len(" (")+longestHead+vectorReach || rest[:2] != " (" {
			break
		}
		h := &k.heads[i]
		if !h.matches(eight(rest[2:]), eight(rest[10:])) {
			continue
		}
		var size int
		if rest = rest[2+h.size:]; accelerated {
			size = vectorAsm(&dst[i], unsafe.StringData(rest), count)
		} else {
			size = vector(&dst[i], rest, count)
		}
		if size == 0 {
			break
		}
		read, at = read|1<<(i&63), at+2+h.size+size+1
	}
	r.at, r.taken = at, read
	return read
}

// vectorReach is how many bytes vectorAsm may read.
const vectorReach = 64 + 1 + 16

// vector reads count short numbers, each after one space, and returns the place of the ) that
// must follow, or else 0. Its twin in assembly refuses a little more: .5, and over 15 characters.
func vector(dst *[4]float32, text string, count int) (size int) {
	for i := range dst[:count] {
		if text[size] != ' ' {
			return 0
		}
		x, n := shortFloat32(text[size+1:])
		if n == 0 {
			return 0
		}
		dst[i], size = x, size+1+n
	}
	if text[size] != ')' {
		return 0
	}
	return size
}
