package models

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/internal/stored"
)

// A Position is a place in a stream of changes that several files follow.
type Position struct {
	Stream   string
	Sequence uint64
}

// ErrReplica is wrapped by the error for a change to a file that follows a stream.
var ErrReplica = errors.New("the model is a replica that chaffd keeps in step with other hosts")

// Update calls change with a private copy of the model, after any other
// writers have finished. If it returns nil, all that it did is on disk when
// Update returns; otherwise none is. The model must not be used after the call.
func (f *File) Update(change func(*classifier.Model) error) error { return f.update(nil, change) }

// Follow is Update for a replica. It stores the position together with the
// change, and does nothing if the file is already there or further in that
// stream. From then on the file refuses Update, until it is given the zero
// Position.
func (f *File) Follow(to Position, change func(*classifier.Model) error) error {
	return f.update(&to, change)
}

func (f *File) update(to *Position, change func(*classifier.Model) error) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	f.mu.Lock()
	closed := f.closed
	f.mu.Unlock()
	if closed {
		return f.explain(fs.ErrClosed)
	}
	path, unlock, err := lock(f.path)
	if err != nil {
		return err
	}
	defer unlock()
	m, err := f.load(false)
	if err != nil {
		return err
	}
	defer m.release()

	next := stamp{time.Now().Unix(), m.stamp.position}
	switch at := m.stamp.position; {
	case to == nil && at.Stream != "":
		return fmt.Errorf("%s: %w: send each message to chaffd instead, with spamc -L or a POST to /learn; "+
			"or, to leave the cluster, stop chaffd and run chaffd --detach", f.path, ErrReplica)
	case to != nil && at.Stream == to.Stream && at.Sequence >= to.Sequence:
		return nil
	case to != nil:
		next.position = *to
	}
	if err := f.with(m, change); err != nil {
		return err
	}
	return f.explain(m.save(path, next))
}

// save stores what has happened to m's model since it was loaded.
func (m *mapping) save(path string, next stamp) error {
	image, log, err := m.model.Stored(false)
	if err != nil {
		return err
	}
	if image == m.image && len(log) == len(m.log) && next.position == m.stamp.position {
		return nil
	}
	// Written bytes never change, so a torn log is left behind, not repaired.
	if image == m.image && m.stat != nil && !m.torn {
		record, err := encodeRecord(next, log[len(m.log):])
		if err != nil {
			return err
		}
		if !tooLong(log, m.logSize+len(record), image.Settings) {
			return appendTo(path, m.stat, record)
		}
	}
	if err := verify(m.image); err != nil { // a refit does not read the old table
		return err
	}
	return replace(path, m.stat, func(w io.Writer) error { return encode(w, m.model, next, false) })
}

func verify(image *stored.Image) (err error) {
	defer sealed.Recover(sealed.Arm(), &err)
	image.Table.Data.All()
	image.Ledger.Data.All()
	return nil
}

// Create makes a file that must not exist yet, atomically and readable by its
// owner alone, from what write writes: a call of Write or Export, say.
func Create(path string, write func(io.Writer) error) error {
	path, unlock, err := lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s: %w: choose another name, or remove it first", path, fs.ErrExist)
	}
	return replace(path, nil, write)
}

// Install makes the file at path a replica that holds m at a position,
// atomically. A file that is there is replaced unread, and passes on its owner
// and mode.
func Install(path string, at Position, m *classifier.Model) error {
	path, unlock, err := lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return replace(path, old, func(w io.Writer) error { return encode(w, m, stamp{time.Now().Unix(), at}, false) })
}

// Learn is Model.Learn.
func (f *File) Learn(label string, doc classifier.Document) (report classifier.Report, err error) {
	err = f.Update(func(m *classifier.Model) error {
		report, err = m.Learn(label, doc)
		return err
	})
	return report, err
}

// Forget is Model.Forget.
func (f *File) Forget(docs ...classifier.Document) (known []bool, err error) {
	err = f.Update(func(m *classifier.Model) error {
		known, err = m.Forget(docs...)
		return err
	})
	return known, err
}
