package farm

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/quarry/quarry/cook"
)

// Get returns the value under a key. One that is missing, partly evicted or damaged is
// an fs.ErrNotExist, and is removed so that it can be put again.
func (c *Client) Get(ctx context.Context, key cook.Key) ([]byte, error) {
	entry, err := c.load(ctx, entryOf(key))
	if err != nil {
		return nil, c.blame(err)
	}
	value, err := unpack(entry.Header, entry.Data, func(name string) ([]byte, error) {
		page, err := c.load(ctx, storedSubject+name)
		if err != nil {
			return nil, err
		}
		return page.Data, nil
	})
	if isAny(err, errDamaged, fs.ErrNotExist) {
		c.purge(ctx, jetstream.WithPurgeSubject(entry.Subject), jetstream.WithPurgeSequence(entry.Sequence+1))
		c.purgePages(ctx, entry.Header.Get(idHeader))
		err = fs.ErrNotExist
	}
	return value, c.blame(err)
}

// Put stores a value under a key; a full cache drops its oldest values to make room.
// A different value that is there already is replaced, since a build only puts what it
// found missing or wrong. If the server will not store the value, Put warns and succeeds.
func (c *Client) Put(ctx context.Context, key cook.Key, value []byte) error {
	if limit := c.cache.CachedInfo().Config.MaxBytes; limit > 0 && int64(len(value)) > limit/2 {
		c.tooLarge.Do(func() {
			c.warn(c.blame(fmt.Errorf("a result of %d bytes is not shared, since it would take over half of the cache", len(value))))
		})
		return nil
	}
	err := c.store(ctx, entryOf(key), c.pack(value))
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		c.notTaken.Do(func() {
			c.warn(c.blame(fmt.Errorf("some results are not shared, since its cache does not take them: %s", refusal.Description)))
		})
		return nil
	}
	return c.blame(err)
}

// store writes the pages under the parcel's unique name, and then commits them with an
// entry, provided that nobody else has meanwhile. So a reader never sees two uploads
// mixed, and whoever loses a race removes their own pages.
func (c *Client) store(ctx context.Context, subject string, p parcel) error {
	old, err := c.load(ctx, subject)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		old = &jetstream.RawStreamMsg{}
	case err != nil:
		return err
	case old.Header.Get(hashHeader) == p.head.Header.Get(hashHeader):
		return nil
	}
	for n, page := range p.pages {
		if _, err := c.publish(ctx, &nats.Msg{Subject: storedSubject + pageName(p.id, n), Data: page}); err != nil {
			c.purgePages(ctx, p.id)
			return err
		}
	}
	p.head.Subject = subject
	_, err = c.publish(ctx, p.head, jetstream.WithExpectLastSequencePerSubject(old.Sequence))
	if lostRace(err) {
		// The winner may be this very entry, sent twice because its acknowledgement was lost.
		var winner *jetstream.RawStreamMsg
		if winner, err = c.load(ctx, subject); err != nil || winner.Header.Get(idHeader) != p.id {
			c.purgePages(ctx, p.id)
			return nil
		}
	}
	switch {
	case err == nil:
		c.purgePages(ctx, old.Header.Get(idHeader))
	case errors.As(err, new(*jetstream.APIError)): // after any other error, the entry may have arrived
		c.purgePages(ctx, p.id)
	}
	return err
}

func lostRace(err error) bool {
	const wrongSequence, wrongSequenceInCluster = 10071, 10164
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == wrongSequence || api.ErrorCode == wrongSequenceInCluster)
}

func entryOf(key cook.Key) string { return entrySubject + hex.EncodeToString(key[:]) }

// load returns the cache's message on a subject, or fs.ErrNotExist.
func (c *Client) load(ctx context.Context, subject string) (m *jetstream.RawStreamMsg, err error) {
	err = c.persist(ctx, func(ctx context.Context) (err error) {
		m, err = c.cache.GetLastMsgForSubject(ctx, subject)
		return err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		err = fs.ErrNotExist
	}
	return m, err
}

// publish adds a message to its stream, and returns its sequence number there.
func (c *Client) publish(ctx context.Context, m *nats.Msg, options ...jetstream.PublishOpt) (sequence uint64, err error) {
	err = c.persist(ctx, func(ctx context.Context) error {
		ack, err := c.js.PublishMsg(ctx, m, options...)
		if err == nil {
			sequence = ack.Sequence
		}
		return err
	})
	return sequence, err
}

func (c *Client) purgePages(ctx context.Context, id string) {
	if isToken(id) {
		c.purge(ctx, jetstream.WithPurgeSubject(storedSubject+id+".*"))
	}
}

// purge removes messages from the cache if it can. What it leaves is evicted in time.
func (c *Client) purge(ctx context.Context, options ...jetstream.StreamPurgeOpt) {
	ctx, cancel := context.WithTimeout(ctx, c.patience/2)
	defer cancel()
	_ = c.cache.Purge(ctx, options...)
}
