package cluster

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

// When histories fork, a host of the shorter copies its models and its journal
// aside and takes the other's snapshot. Once it has caught up, it publishes again
// the last change that only it had to each document, unless the other history
// has changed that document since the fork.
//
// What has been published again is itself such a change. So it does not matter
// how many hosts had the shorter history, or where one of them is killed.

// republish publishes some of what the stream has lost, or notes that nothing is
// left. The host must have every entry. If it cannot, learning goes on.
func (f *follower) republish(ctx context.Context) {
	if f.reconciled || time.Now().Before(f.nextRepublish) {
		return
	}
	lost, err := f.files.lost(f.at.position)
	if err == nil && len(lost) > 0 {
		lost = lost[:min(len(lost), batchSize)]
		err = f.redis.appendAfter(ctx, f.at.position, lost)
	}
	switch {
	case errors.Is(err, errNotNow), ctx.Err() != nil:
	case err != nil:
		f.nextRepublish = time.Now().Add(longestPause)
		f.config.Log.Warn("cannot yet publish again the corrections that the stream has lost", "error", err)
	case len(lost) > 0:
		f.config.Log.Warn("published again corrections that the stream had lost", "entries", len(lost))
	default:
		f.reconciled = true
	}
}

// lost returns the changes to publish again from the first folder of models that
// has any. It removes the journal from each folder that has none.
func (r replica) lost(at position) ([]change, error) {
	home, name := filepath.Split(r.shared())
	folders, err := os.ReadDir(filepath.Clean(home))
	if err != nil {
		return nil, err
	}
	for _, f := range folders {
		folder := filepath.Join(home, f.Name())
		path := filepath.Join(folder, journalName)
		if !f.IsDir() || !strings.HasPrefix(f.Name(), name+keptMark) || absent(path) {
			continue
		}
		kept, errKept := readJournal(path)
		live, errLive := r.journal(at)
		if err := errors.Join(errKept, errLive); err != nil {
			return nil, err
		}
		if lost, err := r.rebuild(folder, unchallenged(sinceFork(kept, live))); err != nil || len(lost) > 0 {
			return lost, err
		}
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// sinceFork returns what each of two histories has that the other lacks. An entry
// that is older than all of the live journal is taken to be in that history.
func sinceFork(kept, live journal) (onlyKept, onlyLive journal) {
	if len(kept) == 0 || len(live) == 0 || kept[0].at.origin != live[0].at.origin {
		return nil, nil
	}
	places := map[position]int{}
	for i, e := range live {
		places[e.at] = i
	}
	for i, e := range slices.Backward(kept) {
		if place, common := places[e.at]; common {
			return kept[i+1:], live[place+1:]
		}
	}
	return kept[len(kept.through(live[0].at.sequence-1)):], live
}

// A document is what a change is about.
type document struct {
	user     string
	identity tokenize.Identity
}

// changes returns a journal's changes, one for each document in each.
func (j journal) changes() (all []change) {
	for _, e := range j {
		c, err := decodeChange(e.change)
		if err != nil {
			continue // no host has applied it
		}
		for _, one := range c.batch() {
			all = append(all, change{user: c.user, label: c.label, digest: *one.Digest})
		}
	}
	return all
}

// unchallenged returns, in order, the last of our changes to each document that
// none of theirs is about.
func unchallenged(ours, theirs journal) (left []change) {
	settled := map[document]bool{}
	for _, c := range theirs.changes() {
		settled[document{c.user, c.digest.Identity}] = true
	}
	for _, c := range slices.Backward(ours.changes()) {
		if about := (document{c.user, c.digest.Identity}); !settled[about] {
			settled[about] = true
			left = append(left, c)
		}
	}
	slices.Reverse(left)
	return left
}

// rebuild makes a journal's changes fit for the stream. Corrections get their
// features from the models in a folder, and a user's forgets become one change.
func (r replica) rebuild(folder string, bare []change) (whole []change, err error) {
	forgets := map[string][]server.Change{}
	for _, c := range bare {
		if c.label == "" {
			forgets[c.user] = append(forgets[c.user], c.batch()...)
			continue
		}
		name := sharedName
		if c.user != "" {
			name = usersFolder + filepath.Base(r.store.Path(c.user))
		}
		found, err := fillIn(&c.digest, filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		if found {
			whole = append(whole, c)
		}
	}
	for _, user := range slices.Sorted(maps.Keys(forgets)) {
		whole = append(whole, forgetting(user, forgets[user]))
	}
	return whole, nil
}

// fillIn gives a digest the features that the model at path has for it, if any.
func fillIn(digest *tokenize.Digest, path string) (found bool, err error) {
	if absent(path) {
		return false, nil
	}
	fill := func(s *store.State) error {
		record := s.Find(digest.Identity)
		if record != nil {
			found, digest.Version, digest.Packed = true, int(record.Reading), bytes.Clone(record.Packed)
		}
		return nil
	}
	err = open(path, func(f *models.File) error {
		return f.View(func(m *classifier.Model) error { return store.Of(m).Read(fill) })
	})
	return found, err
}
