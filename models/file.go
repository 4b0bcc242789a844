// Package models keeps a classifier in one file, which any number of processes
// can read and change at once.
//
// The file is an image that is mapped and never changes, followed by a short
// log. Opening takes the same time at any size. Writers queue, and append to
// the log or replace the file; readers take no lock. A process may be killed
// at any moment, and the file may be copied at any moment.
package models

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
)

// Errors for files that are not damaged, but cannot be used or changed. Damage is
// reported by classifier.ErrDamaged.
var (
	ErrNotModel = store.ErrNotModel
	ErrNewer    = store.ErrNewer
	ErrReplica  = errors.New("the model is a replica that chaffd keeps in step with other hosts")
)

var errViewed = fmt.Errorf("%w inside View, where nothing is saved: use Update", classifier.ErrReadOnly)

// A File is a model on disk. Every call sees all that any process has learned
// before it. It is safe for concurrent use.
type File struct {
	*handle
	base *handle
}

type handle struct {
	path    string
	fresh   *classifier.Settings // of the model to create, if the file may be missing
	writing sync.Mutex           // keeps goroutines from each holding a thread in the file's queue

	mu      sync.Mutex
	current *mapping // nil until it is needed again
	closed  bool
}

// Open opens the model at path, which must exist. If it does not, the error
// wraps fs.ErrNotExist.
func Open(path string) (*File, error) { return open(&handle{path: path}) }

// OpenOrNew opens the model at path. While there is none, it stands for an
// empty model with the given settings, and the first change creates the file,
// readable by its owner alone. If there is one, it must have those of the
// settings that are not zero.
func OpenOrNew(path string, settings classifier.Settings) (*File, error) {
	return open(&handle{path: path, fresh: &settings})
}

// OpenPersonal opens a personal model over base, as OpenOrNew and Over do. One
// that is new gets the base's settings.
func OpenPersonal(path string, base *File) (*File, error) {
	info, err := base.Info()
	if err != nil {
		return nil, err
	}
	f := &File{&handle{path: path, fresh: &info.Settings}, base.handle}
	return f, f.View(func(*classifier.Model) error { return nil })
}

func open(h *handle) (*File, error) {
	m, err := h.acquire()
	if err != nil {
		return nil, err
	}
	defer m.release()
	if h.fresh != nil {
		if err := h.agrees(m.model, *h.fresh); err != nil {
			h.drop()
			return nil, err
		}
	}
	return &File{handle: h}, nil
}

// Over returns f as a personal model whose prior is base, as Model.Over does.
// The result shares f's file, and closing either closes both. Only base's own
// file is used, not one that it is over in turn.
func (f *File) Over(base *File) *File { return &File{f.handle, base.handle} }

// Close frees the file's mapping once the calls in progress have returned.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	f.drop()
	return nil
}

func (h *handle) drop() {
	if h.current != nil {
		h.current.release()
		h.current = nil
	}
}

// acquire returns the file as it is now. The caller must release it.
func (h *handle) acquire() (*mapping, error) {
	now, _ := os.Stat(h.path) // load reports any error
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, h.explain(fs.ErrClosed)
	}
	if h.current == nil || !sameContent(h.current.stat, now) {
		h.drop()
		m, err := h.load(false)
		if err != nil {
			return nil, err
		}
		store.Of(m.model).Refusal = errViewed
		h.current = m
	}
	h.current.users.Add(1)
	return h.current, nil
}

// explain names the file in an error about it, and adds the way out.
func (h *handle) explain(err error) error {
	switch {
	case errors.Is(err, classifier.ErrDamaged):
		return fmt.Errorf("%s: %w; restore it from a backup, or move it away and train again", h.path, err)
	case errors.Is(err, ErrNotModel):
		return fmt.Errorf("%s: %w; check the path, or move the file away to start a new model", h.path, err)
	case errors.Is(err, ErrNewer), errors.Is(err, fs.ErrClosed), errors.Is(err, classifier.ErrReadOnly), errors.Is(err, ErrReplica):
		return fmt.Errorf("%s: %w", h.path, err)
	}
	return err
}

// with calls use with m's model, over the base if there is one.
func (f *File) with(m *mapping, use func(*classifier.Model) error) error {
	model := m.model
	if f.base != nil {
		base, err := f.base.acquire()
		if err != nil {
			return err
		}
		defer base.release()
		if model, err = model.Over(base.model); err != nil {
			return fmt.Errorf("%s over %s: %w", f.path, f.base.path, err)
		}
	}
	err := use(model)
	if f.base != nil && errors.Is(err, classifier.ErrDamaged) {
		return (&handle{path: f.path + " or " + f.base.path}).explain(err)
	}
	return f.explain(err)
}

// View calls use with the model as it is now. The model refuses to be changed,
// and must not be used after the call.
func (f *File) View(use func(*classifier.Model) error) error {
	m, err := f.acquire()
	if err != nil {
		return err
	}
	defer m.release()
	return f.with(m, use)
}

// Classify is Model.Classify.
func (f *File) Classify(doc classifier.Document, priors ...classifier.Prior) (result classifier.Result, err error) {
	err = f.View(func(m *classifier.Model) error {
		result, err = m.Classify(doc, priors...)
		return err
	})
	return result, err
}

// ClassifyText is Classify for a string.
func (f *File) ClassifyText(text string, priors ...classifier.Prior) (classifier.Result, error) {
	return f.Classify(classifier.Document{Data: []byte(text)}, priors...)
}

// Explain is Model.Explain.
func (f *File) Explain(doc classifier.Document, priors ...classifier.Prior) (e classifier.Explanation, err error) {
	err = f.View(func(m *classifier.Model) error {
		e, err = m.Explain(doc, priors...)
		return err
	})
	return e, err
}

// Info describes a model file.
type Info struct {
	classifier.Info
	Path     string
	Format   int       // the version of the file's format
	Size     int64     // in bytes; 0 if the file does not exist yet
	Learned  time.Time // when it last changed; zero if that is not known
	Replica  bool      // it follows a stream of changes
	Position uint64    // how far a replica has come
}

// Info describes the model.
func (f *File) Info() (Info, error) {
	m, err := f.acquire()
	if err != nil {
		return Info{}, err
	}
	defer m.release()
	stored := store.Of(m.model)
	info := Info{
		Path: f.path, Format: stored.Format, Size: int64(len(m.data)),
		Replica: stored.Position.Stream != "", Position: stored.Position.Sequence,
	}
	if stored.Time != 0 {
		info.Learned = time.Unix(stored.Time, 0)
	}
	err = f.with(m, func(model *classifier.Model) error {
		info.Info = model.Info()
		return nil
	})
	return info, err
}

// Check reads the whole file, and verifies every checksum and that the counts
// are the sum of the documents' weights.
func (f *File) Check() error {
	m, err := f.load(true)
	if err != nil {
		return err
	}
	defer m.release()
	return f.explain(m.model.Check())
}
