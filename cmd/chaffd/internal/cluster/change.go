package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
)

// A result is what applying an entry did.
type result struct {
	at      position
	results []server.Result // for each of its documents; nil if they are not known
	refusal error           // of the model, and so the same on every host
}

// Change implements server.Learner. Each correction is an entry, and a batch that
// forgets is one.
func (n *Node) Change(user string, batch []server.Change) ([]server.Result, error) {
	if batch[0].Label == "" {
		return n.commit(forgetting(user, batch), batch[len(batch)-1].Deadline)
	}
	results := make([]server.Result, len(batch))
	for i, c := range batch {
		one, err := n.commit(change{user: user, label: c.Label, digest: *c.Digest}, c.Deadline)
		if err != nil {
			results[i].Err = err
		} else {
			results[i] = one[0]
		}
	}
	return results, nil
}

// commit returns once a change is in Redis and in this host's files. If it fails
// in between, the same change sent to any host takes over the entry that is
// there, and so counts once.
func (n *Node) commit(c change, deadline time.Time) ([]server.Result, error) {
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	if err := c.check(); err != nil {
		return nil, err
	}
	n.wanted.Store(true)
	at, before, err := n.submit(ctx, c)
	var r result
	if err == nil {
		r, err = n.await(ctx, at, before)
	}
	if err != nil {
		// The cause is not wrapped, lest a timeout of Redis's be blamed on the client.
		return nil, fmt.Errorf("%s: %w", err.Error(), server.ErrTryLater)
	}
	n.redis.confirm(ctx, c, at)
	switch {
	case r.results != nil || r.refusal != nil:
		return r.results, r.refusal
	case c.label == "":
		return server.Alike(len(c.identities()), server.Forgotten), nil
	}
	return server.Alike(1, server.Learned), nil
}

// applyTo makes the change in a model, which after an error must be thrown away.
func (c change) applyTo(m *classifier.Model) ([]server.Result, error) {
	results, err := server.Apply(m, c.batch())
	if err != nil {
		return nil, err
	}
	return results, results[0].Err
}

// check keeps out of the stream a change that even an empty model refuses.
func (c change) check() error {
	settings := classifier.Settings{Kind: c.digest.Settings.Kind, Language: c.digest.Settings.Language}
	if c.digest.Settings.Textbook {
		settings.Method = classifier.Textbook
	}
	m, err := classifier.New(settings)
	if err == nil {
		_, err = c.applyTo(m)
	}
	if errors.Is(err, classifier.ErrNoText) { // the real model may know the ID
		return nil
	}
	return err
}

// submit appends a change as soon as the host may. It returns the entry's
// position, and the status under which Redis took it.
func (n *Node) submit(ctx context.Context, c change) (position, status, error) {
	const again = 50 * time.Millisecond
	for {
		s, changed := n.watch()
		if s.err != nil {
			return position{}, s, s.err
		}
		if s.inStep && time.Now().After(s.resume) {
			if at, err := n.redis.append(ctx, s.at, c); !errors.Is(err, errNotNow) {
				return at, s, err
			}
		}
		select {
		case <-changed:
		case <-time.After(again):
		case <-ctx.Done():
			return position{}, s, errors.New("this host is not yet in step with the others")
		}
	}
}

// await waits until the entry at a position has been applied.
func (n *Node) await(ctx context.Context, at position, before status) (result, error) {
	for {
		n.mu.Lock()
		s, changed, r := n.status, n.changed, *n.result(at)
		n.mu.Unlock()
		switch {
		case r.at == at:
			return r, nil
		case before.at.sequence >= at.sequence: // an earlier attempt, too long ago to have a result
			return result{}, nil
		case s.breaks != before.breaks || s.at.sequence >= at.sequence:
			return result{}, cmp.Or(s.err, errors.New("the stream was interrupted"))
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return result{}, errors.New("the change is in Redis, but this host has yet to reach it")
		}
	}
}

// result returns the slot for a position's result. The caller holds n.mu.
func (n *Node) result(at position) *result { return &n.results[at.sequence%uint64(len(n.results))] }
