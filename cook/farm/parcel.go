package farm

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
)

// A parcel is bytes of any size, cut into pages that each fit in a message. The first
// page travels with these headers, and the receiver asks for the rest by number.
const (
	idHeader   = "Quarry-Parcel" // unique to one sending
	sizeHeader = "Quarry-Size"
	hashHeader = "Quarry-Sha256"

	maxPage   = 256 << 10
	maxParcel = 8 << 30
)

var (
	errDamaged = errors.New("a message is damaged")
	errGone    = errors.New("the other side has gone")
)

type parcel struct {
	id    string
	head  *nats.Msg
	pages [][]byte // after the first
}

func (c *Client) pack(data []byte) parcel {
	size := int(min(maxPage, max(c.conn.MaxPayload()/2, 1))) // the rest is room for headers
	p := parcel{id: rand.Text(), head: nats.NewMsg("")}
	p.head.Data = data[:min(size, len(data))]
	p.pages = slices.Collect(slices.Chunk(data[len(p.head.Data):], size))
	p.head.Header.Set(idHeader, p.id)
	p.head.Header.Set(sizeHeader, strconv.Itoa(len(data)))
	p.head.Header.Set(hashHeader, digest(data))
	return p
}

// unpack puts a parcel together and checks it. Page is given "PARCEL.N". Memory grows
// with what arrives, whatever size is claimed.
func unpack(header nats.Header, first []byte, page func(name string) ([]byte, error)) ([]byte, error) {
	id := header.Get(idHeader)
	size, err := strconv.ParseInt(header.Get(sizeHeader), 10, 64)
	if err != nil || size > maxParcel || !isToken(id) {
		return nil, errDamaged
	}
	pages := [][]byte{first}
	for got := int64(len(first)); got < size; {
		next, err := page(pageName(id, len(pages)-1))
		if err != nil {
			return nil, err
		}
		if len(next) == 0 {
			return nil, errDamaged
		}
		pages, got = append(pages, next), got+int64(len(next))
	}
	data := slices.Concat(pages...)
	if digest(data) != header.Get(hashHeader) {
		return nil, errDamaged
	}
	return data, nil
}

func pageName(id string, n int) string { return id + "." + strconv.Itoa(n) }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// offer returns the first message of a parcel, and hands out the rest until ctx ends.
func (c *Client) offer(ctx context.Context, data []byte) (*nats.Msg, error) {
	p := c.pack(data)
	if len(p.pages) == 0 {
		return p.head, nil
	}
	return p.head, c.listen(ctx, offeredSubject+p.id+".*", func(m *nats.Msg) {
		if n, err := strconv.Atoi(lastToken(m.Subject)); err == nil && n >= 0 && n < len(p.pages) {
			_ = m.Respond(p.pages[n]) // if it is lost, it is asked for again
		}
	})
}

// receive returns the bytes of an offered parcel.
func (c *Client) receive(ctx context.Context, head *nats.Msg) ([]byte, error) {
	return unpack(head.Header, head.Data, func(name string) (page []byte, err error) {
		err = c.retry(ctx, c.patience, func(ctx context.Context) error {
			reply, err := c.conn.RequestWithContext(ctx, offeredSubject+name, nil)
			if err == nil {
				page = reply.Data
			}
			return err
		})
		return page, err
	})
}

// listen passes a subject's messages to handle, one at a time, until ctx ends.
func (c *Client) listen(ctx context.Context, subject string, handle nats.MsgHandler) error {
	subscription, err := c.conn.Subscribe(subject, handle)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() }) // it fails only once closed
	}
	return err
}

func lastToken(subject string) string { return subject[strings.LastIndexByte(subject, '.')+1:] }
