package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/models"
)

// A replica is a host's model files. The shared model records every entry, a
// personal one's too, so its checkpoint is the position of them all.
type replica struct{ store *server.Store }

// A condition says how a host's files stand to a cluster.
type condition int

const (
	blank      condition = iota // there are none
	standalone                  // they belong to no cluster
	incomplete                  // they are a cluster's, but not all at one position
	sound
)

var (
	errNoUsers = errors.New("the cluster has personal models: start chaffd with --users on every host")
	errMoved   = errors.New("the model's files were changed by another program")
)

func (r replica) shared() string { return r.store.Path("") }

// open calls use with the model at path, without a base.
func open(path string, use func(*models.File) error) error {
	f, err := models.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // every change was saved when it was made
	return use(f)
}

// moveTo returns the change that puts a replica at a position. From then on the
// file refuses other changes, until it is moved to the zero position.
func moveTo(to store.Position) func(*classifier.Model) error {
	return func(m *classifier.Model) error {
		store.Of(m).Follow(to)
		return nil
	}
}

func moveFile(path string, to store.Position) error {
	return open(path, func(f *models.File) error { return f.Update(moveTo(to)) })
}

// overwrite makes the file at path a replica that holds m at a position.
func overwrite(path string, at store.Position, m *classifier.Model) error {
	f, err := models.OpenOrNew(path, classifier.Settings{})
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // the change is saved when it is made
	return f.Update(func(old *classifier.Model) error {
		store.Of(old).Position = at
		store.Of(old).Install(store.Of(m).Snapshot())
		return nil
	})
}

func checkpointOf(m *classifier.Model) checkpoint { return parseCheckpoint(store.Of(m).Position) }

func checkpointAt(path string) (s checkpoint, err error) {
	err = open(path, func(f *models.File) error {
		return f.View(func(m *classifier.Model) error {
			s = checkpointOf(m)
			return nil
		})
	})
	return s, err
}

// inspect finds the files' condition and checkpoint. If a crash came between a
// personal model's change and the shared model's checkpoint, it adds that.
func (r replica) inspect() (condition, checkpoint, error) {
	at, err := checkpointAt(r.shared())
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return incomplete, at, err
	}
	paths, err := r.store.Personal()
	if err != nil {
		return incomplete, at, err
	}
	var next checkpoint
	var tally uint64
	var plain, foreign bool // some personal model is no replica; some differs from the shared one in its cluster
	for _, path := range paths {
		s, err := checkpointAt(path)
		if err != nil {
			return incomplete, at, err
		}
		tally += s.tallyTerm()
		plain = plain || s.origin == ""
		foreign = foreign || s.origin != at.origin
		if s.sequence == at.sequence+1 {
			next = s
		}
	}
	switch {
	case missing && len(paths) == 0:
		return blank, at, nil
	case at.origin == "" && (plain || !missing):
		return standalone, at, nil
	case foreign || at.tally == noTally:
		return incomplete, at, nil
	case next.origin != "" && next.tally == tally:
		return sound, next, moveFile(r.shared(), next.stored())
	case at.tally != tally:
		return incomplete, at, nil
	}
	return sound, at, nil
}

// expect fails unless the shared model is still at a checkpoint.
func (r replica) expect(want checkpoint) error {
	return r.store.View("", func(m *classifier.Model) error {
		if checkpointOf(m) != want {
			return errMoved
		}
		return nil
	})
}

// apply applies the entry that follows from, and returns the new checkpoint.
// An entry that the model refuses is passed, as it is on every host; an error
// is this host's own, and the entry has to be tried again.
func (r replica) apply(from checkpoint, e entry) (checkpoint, result, error) {
	to, done := checkpoint{e.at, from.tally}, result{at: e.at}
	c, err := decodeChange(e.change)
	if err == nil {
		err = r.record(e.at, c)
	}
	switch {
	case errors.Is(err, errMalformed):
		done.refusal, err = err, nil
	case err != nil:
	case c.user != "" && r.store.Users() == "":
		err = errNoUsers
	case c.user != "" && c.label == "" && absent(r.store.Path(c.user)):
		done.results = server.Alike(len(c.identities()), server.Unknown)
	default:
		next := to
		err = r.store.Update(c.user, func(m *classifier.Model) (err error) {
			if c.user != "" {
				next.tally += next.tallyTerm() - checkpointOf(m).tallyTerm()
			}
			if !store.Of(m).Follow(next.stored()) {
				return nil // it has the change already
			}
			if err := r.expect(from); err != nil {
				return err
			}
			done.results, err = c.applyTo(m)
			if !errors.Is(err, classifier.ErrDamaged) {
				done.refusal = err
			}
			return err
		})
		if done.refusal != nil {
			err = nil
		} else {
			to = next
		}
	}
	if err == nil && (c.user != "" || done.refusal != nil) {
		err = r.store.Update("", func(m *classifier.Model) error {
			if !store.Of(m).Follow(to.stored()) {
				return nil
			}
			return r.expect(from)
		})
	}
	if err != nil {
		return from, result{}, fmt.Errorf("applying entry %d: %w", e.at.sequence, err)
	}
	return to, done, nil
}

func absent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// makeReplicas makes a host's own files replicas at the beginning of the cluster
// that has their fingerprint as its origin.
func (r replica) makeReplicas(origin string) error {
	paths, err := r.store.Personal()
	if err == nil {
		err = r.replaceJournal(nil)
	}
	if err != nil {
		return err
	}
	to := checkpoint{beginning(origin), uint64(len(paths))}.stored()
	if err := r.store.Update("", moveTo(to)); err != nil {
		return err
	}
	for _, path := range paths {
		if err := moveFile(path, to); err != nil {
			return err
		}
	}
	// Until they were replicas, chaff train could still change them.
	now, err := r.fingerprint()
	if err == nil && now != origin {
		return errors.Join(errMoved, Detach(r.store))
	}
	return err
}

// Detach turns a host's replicas into ordinary models, which can be trained
// and which can seed a new cluster. No Node may be using them.
func Detach(files *server.Store) error {
	paths, err := files.Personal()
	if err != nil {
		return err
	}
	for _, path := range append([]string{files.Path("")}, paths...) {
		if err := moveFile(path, store.Position{}); err != nil {
			return err
		}
	}
	return replica{files}.replaceJournal(nil)
}
