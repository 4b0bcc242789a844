package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/chaff/chaff/cmd/internal/program"
)

// How long the follower waits before it tries again.
const (
	afterRedisError = 250 * time.Millisecond
	afterLocalError = time.Second      // and twice as long each time, up to longestPause
	longestPause    = 30 * time.Second // also after a failure to write a snapshot or to publish again
)

// snapshotShare makes a snapshot due when the entries after it are an eighth of
// its size, so that the stream stays within a quarter.
const snapshotShare = 8

var errNoSnapshot = errors.New("this host needs a snapshot, and Redis has none that serves: start a host that has the cluster's models")

// A follower is the one goroutine that changes a host's files.
type follower struct {
	*Node
	files replica

	condition condition
	at        checkpoint

	refused      error         // why the host cannot join, once it has met another cluster
	emptySince   time.Time     // zero unless Redis was empty at the last look
	backoff      time.Duration // since the last error of its own
	nextSnapshot time.Time     // the earliest time for a routine snapshot

	reconciled    bool      // no models that were copied aside have changes to publish again
	nextRepublish time.Time // the earliest time to try publishing them
}

func (f *follower) run(ctx context.Context) {
	for {
		err := f.step(ctx)
		if ctx.Err() != nil {
			return
		}
		pause := afterRedisError
		switch {
		case err == nil:
			continue
		case errors.Is(err, errNotNow):
		case errors.Is(err, errRedis):
			f.emptySince = time.Time{}
			f.interrupt(err)
		default:
			f.condition = incomplete // until the files are next inspected
			f.backoff = min(max(2*f.backoff, afterLocalError), longestPause)
			pause = f.backoff
			f.interrupt(err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// interrupt puts the host out of step, and logs an error once.
func (f *follower) interrupt(err error) {
	before, _ := f.watch()
	if err != nil && (before.err == nil || before.err.Error() != err.Error()) {
		f.config.Log.Error("learning has stopped; mail is still classified", "error", err)
	}
	f.update(func(s *status) { s.inStep, s.err, s.breaks = false, err, s.breaks+1 })
}

// step looks at Redis once, and does the one thing that is called for.
func (f *follower) step(ctx context.Context) (err error) {
	defer program.Recover(&err)
	v, err := f.redis.look(ctx, f.at.position)
	if err != nil {
		return err
	}
	if f.condition != sound {
		f.condition, f.at, err = f.files.inspect()
		if err != nil || f.condition == sound {
			return err
		}
	}
	head := v.head()
	f.update(func(s *status) { s.at, s.head = f.at.position, head.sequence })
	if head.origin != "" {
		f.emptySince = time.Time{}
	}
	switch {
	case head.origin == "" && f.refused != nil:
		return f.refused // or it would put its own models in the cluster's place
	case head.origin == "" && (f.condition == blank || f.condition == standalone):
		return f.seed(ctx, v)
	case f.condition == standalone:
		return f.join(head.origin)
	case head.origin != "" && f.at.origin != "" && head.origin != f.at.origin:
		return f.refuse()
	case f.condition != sound:
		return f.install(ctx, v)
	case len(v.entries) > 0 && v.entries[0].at == f.at.position:
		return f.advance(ctx, v)
	case f.at.sequence > head.sequence, f.at.sequence == head.sequence && v.last.origin == "":
		return f.restore(ctx, v)
	}
	return f.install(ctx, v)
}

// advance applies the entries in view, and if they were the last waits for more.
func (f *follower) advance(ctx context.Context, v view) error {
	if s, _ := f.watch(); !s.inStep {
		if err := f.files.expect(f.at); err != nil {
			return err
		}
	}
	for _, e := range v.entries[1:] {
		if e.at.sequence != f.at.sequence+1 {
			return f.skipGap(ctx, v)
		}
		at, done, err := f.files.apply(f.at, e)
		if err != nil {
			return err
		}
		if done.refusal != nil {
			f.config.Log.Warn("passed over an entry, as every host does", "entry", e.at.sequence, "error", done.refusal)
		}
		f.at = at
		f.progress(v, &done)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	f.progress(v, nil)
	if f.at.position != v.last {
		return nil
	}
	if err := f.snapshot(ctx, v); err != nil {
		return err
	}
	f.republish(ctx)
	return f.redis.wait(ctx, f.at.position)
}

// progress says that the host is in step, and what its last entry did.
func (f *follower) progress(v view, done *result) {
	var joined bool
	f.update(func(s *status) {
		joined = !s.inStep
		if joined && (s.breaks > 0 || f.at.sequence > 0) {
			s.resume = time.Now().Add(f.config.Settle)
		}
		s.at, s.inStep, s.err = f.at.position, true, nil
		if s.at == v.last {
			s.current = time.Now()
		}
		if done != nil {
			*f.result(done.at) = *done
		}
	})
	f.refused, f.backoff = nil, 0
	if joined {
		f.config.Log.Info("following the stream", "cluster", f.at.origin, "position", f.at.sequence)
	}
}

// skipGap gets past entries that were deleted from the middle of the stream.
func (f *follower) skipGap(ctx context.Context, v view) error {
	if v.snapshot.sequence <= f.at.sequence {
		return fmt.Errorf("entry %d is missing: delete the key %s, and the hosts will restore it", f.at.sequence+1, streamKey)
	}
	return f.install(ctx, v)
}

// snapshot writes a routine snapshot if one is due. If it cannot, for want of
// room in Redis, say, learning goes on.
func (f *follower) snapshot(ctx context.Context, v view) error {
	due := v.snapshot.origin == "" || v.manifest.Since >= max(f.config.SnapshotAfter, v.manifest.Chunks*chunkSize/snapshotShare)
	if !due || time.Now().Before(f.nextSnapshot) {
		return nil
	}
	switch err := f.redis.publish(ctx, routine, v, f.pack); {
	case err == nil:
		f.config.Log.Info("wrote a snapshot", "position", f.at.sequence)
	case errors.Is(err, errMoved), ctx.Err() != nil:
		return err
	case !errors.Is(err, errNotNow):
		f.nextSnapshot = time.Now().Add(longestPause)
		f.config.Log.Warn("cannot write a snapshot, so the stream is not trimmed", "error", err)
	}
	return nil
}

// pack writes the files as a snapshot, if they are as the follower left them.
func (f *follower) pack(w io.Writer) (position, error) {
	history, err := f.files.journal(f.at.position)
	if err == nil {
		_, err = f.files.pack(w, history)
	}
	if err != nil {
		return position{}, err
	}
	condition, at, err := f.files.inspect()
	if err == nil && (condition != sound || at != f.at) {
		err = errMoved
	}
	return at.position, err
}

// restore puts the host's models into a Redis that has lost entries.
func (f *follower) restore(ctx context.Context, v view) error {
	f.interrupt(nil)
	err := f.redis.publish(ctx, restore, v, f.pack)
	if err == nil {
		f.config.Log.Warn("Redis had lost data, and is restored from this host", "had", v.head().sequence, "position", f.at.sequence)
	}
	return err
}

// seed starts a cluster in an empty Redis, once the hosts of any cluster that
// was there have had time to restore it. A host without models waits until it
// has something to learn, since one that has them may be yet to start.
func (f *follower) seed(ctx context.Context, v view) error {
	if f.emptySince.IsZero() {
		f.emptySince = time.Now()
	}
	f.update(func(s *status) { s.inStep, s.err, s.current = false, nil, time.Now() })
	if time.Since(f.emptySince) < f.config.Settle || f.condition == blank && !f.wanted.Load() {
		return errNotNow
	}
	err := f.redis.publish(ctx, restore, v, func(w io.Writer) (position, error) {
		origin, err := f.files.pack(w, nil)
		if f.condition == blank {
			origin = randomName() // all empty models are alike
		}
		return beginning(origin), err
	})
	if err == nil {
		f.config.Log.Info("started a cluster from this host's models")
	}
	return err
}

// join joins a cluster that began with the very models that the host has.
func (f *follower) join(origin string) error {
	if f.refused != nil {
		return f.refused
	}
	fingerprint, err := f.files.fingerprint()
	if err != nil {
		return err
	}
	if fingerprint != origin {
		return f.refuse()
	}
	return f.files.makeReplicas(origin)
}

func (f *follower) refuse() error {
	f.refused = fmt.Errorf("%s is not the model of the cluster in Redis, and is left as it is: to join, stop chaffd and move it and "+
		"any personal models away; to start a cluster from it, name an empty Redis database", f.files.shared())
	return f.refused
}

// install starts the host again from the snapshot.
func (f *follower) install(ctx context.Context, v view) error {
	if v.snapshot.origin == "" || f.condition == sound && v.snapshot == f.at.position {
		return errNoSnapshot
	}
	if f.condition != blank {
		f.interrupt(nil)
	}
	f.condition = incomplete // until the files are next inspected
	f.reconciled = false
	kept, err := f.files.install(v.snapshot, func(w io.Writer) error { return f.redis.download(ctx, v.manifest, w) })
	if kept != "" {
		f.config.Log.Warn("the stream does not continue this host's models, so they are copied aside", "folder", kept, "position", f.at.sequence)
	}
	if err == nil {
		f.config.Log.Info("started from the snapshot", "position", v.snapshot.sequence)
	}
	return err
}
