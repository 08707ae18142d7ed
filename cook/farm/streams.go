package farm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The subjects. A change to the protocol takes a new number, here and in the streams' names.
const (
	entrySubject   = "quarry1.cache.entry." // KEY: a value's parcel
	storedSubject  = "quarry1.cache.page."  // PARCEL.N: its further pages
	queueSubject   = "quarry1.queue."       // CONVERTER: tickets
	workersSubject = "quarry1.workers."     // CONVERTER: answered by each worker that has it
	jobSubject     = "quarry1.job."         // TICKET.VERB: answered by the build
	offeredSubject = "quarry1.page."        // PARCEL.N: answered by the parcel's sender
)

const (
	defaultCacheLimit = 10 << 30
	minCacheLimit     = 1 << 20
	// abandoned is the age at which a ticket, or the consumer of a converter that no
	// worker has any more, is removed.
	abandoned = time.Hour
)

// isToken reports whether a word is safe in a subject. Whatever a message contributes to
// one is checked, so that no job can make a worker call the server's API.
var isToken = regexp.MustCompile(`^[A-Za-z0-9_-]{1,200}$`).MatchString

// cacheConfig describes the cache. It is a plain stream and not a bucket, because a full
// bucket refuses writes where a stream drops its oldest messages.
func cacheConfig(size int64) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: "QUARRY1_CACHE", Subjects: []string{entrySubject + "*", storedSubject + "*.*"},
		MaxBytes: size, Discard: jetstream.DiscardOld, MaxMsgsPerSubject: 1, AllowDirect: true,
	}
}

func queueConfig() jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: "QUARRY1_QUEUE", Subjects: []string{queueSubject + "*"},
		Retention: jetstream.WorkQueuePolicy, MaxBytes: 8 << 20, MaxAge: abandoned,
	}
}

// openStreams creates the streams that are missing. Those that exist keep their settings.
func (c *Client) openStreams(ctx context.Context) error {
	queue, err := c.openStream(ctx, queueConfig())
	if err != nil {
		return err
	}
	cache, err := c.openStream(ctx, cacheConfig(defaultCacheLimit))
	if err == nil && c.cache == nil { // in Dial; the handles stay good when a stream is made anew
		c.cache, c.queue = cache, queue
	}
	return err
}

// openStream finds a stream, or creates it as large as the server allows.
func (c *Client) openStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := c.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = c.js.CreateStream(ctx, config)
		for lacksRoom(err) && config.MaxBytes > minCacheLimit {
			config.MaxBytes /= 2
			stream, err = c.js.CreateStream(ctx, config)
		}
		if lacksRoom(err) || errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			if rival, missing := c.js.Stream(ctx, config.Name); missing == nil {
				return rival, nil
			}
		}
	}
	switch {
	case isAny(err, jetstream.ErrJetStreamNotEnabled, jetstream.ErrJetStreamNotEnabledForAccount),
		errors.Is(err, nats.ErrNoResponders) && c.settled():
		return nil, fmt.Errorf("%w: JetStream is not enabled there", ErrUnreachable)
	case err != nil && !passing(err):
		return nil, fmt.Errorf("%w: stream %s: %w", ErrUnreachable, config.Name, err)
	}
	return stream, err
}

func lacksRoom(err error) bool {
	const noPeers, accountLimit, serverLimit, streamLimit = 10005, 10002, 10047, 10122
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == noPeers || api.ErrorCode == accountLimit || api.ErrorCode == serverLimit || api.ErrorCode == streamLimit)
}
