// Package jsontree reads JSON through values that know their place in the text,
// so that every complaint about one gives its path, line and column.
//
// Reading is lazy: the text is indexed once, and only what is asked for is converted.
package jsontree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"

	"github.com/quarry/quarry/asset"
	"github.com/quarry/quarry/internal/raw"
)

// A token is one value or one key. Tokens lie in the order of the text, so those
// of an array's items, or of an object's keys and values in turn, follow its own.
type token struct {
	start, end uint32 // in the text; a string includes its quotes
	next       uint32 // the first token that is not inside this one
}

type tree struct {
	text   []byte
	tokens []token

	// indexes holds the members of each object that is slow to search, by the object's token.
	// A document may refer to one any number of times.
	indexes map[uint32]map[string]uint32
}

// Read checks that text is JSON in UTF-8, and calls visit with its top value.
// The first complaint about a value, by one of its methods, ends visit at once
// and is returned as an *Error, as is a syntax error. Values must not be used
// after visit, or on another goroutine.
func Read(text []byte, limits asset.Limits, visit func(Value)) (err error) {
	most := 1
	for _, opener := range []byte(",:[{") {
		most += bytes.Count(text, []byte{opener})
	}
	if err := limits.CheckBytes(int64(most) * int64(raw.Size[token]())); err != nil {
		return fmt.Errorf("the index of the JSON: %w", err)
	}
	if int64(len(text)) > math.MaxUint32 {
		return fmt.Errorf("%d bytes of JSON are more than 4 GiB", len(text))
	}
	if !json.Valid(text) {
		return syntaxError(text)
	}
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case complaint:
			err = stop.err
		default:
			panic(stop)
		}
	}()
	visit(Value{tree: &tree{text, scan(text, make([]token, 0, most)), map[uint32]map[string]uint32{}}})
	return nil
}

// A complaint unwinds from Failf to Read.
type complaint struct{ err *Error }

// scan appends the tokens of valid JSON.
func scan(text []byte, tokens []token) []token {
	var open []int
	for i := 0; i < len(text); {
		end := i + 1
		switch text[i] {
		case ' ', '\t', '\r', '\n', ',', ':':
		case '{', '[':
			open = append(open, len(tokens))
			tokens = append(tokens, token{start: uint32(i)})
		case '}', ']':
			closed := &tokens[open[len(open)-1]]
			closed.end, closed.next = uint32(end), uint32(len(tokens))
			open = open[:len(open)-1]
		default:
			end = scalarEnd(text, i)
			tokens = append(tokens, token{uint32(i), uint32(end), uint32(len(tokens) + 1)})
		}
		i = end
	}
	return tokens
}

// scalarEnd returns the end of the string, number or keyword that starts at i.
func scalarEnd(text []byte, i int) int {
	if text[i] != '"' {
		for i < len(text) && text[i] > ' ' && text[i] != ',' && text[i] != ']' && text[i] != '}' {
			i++
		}
		return i
	}
	for i++; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}
