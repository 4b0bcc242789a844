package models

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
)

// Update calls change with a private copy of the model, after any other
// writers have finished. If it returns nil, all that it did is on disk when
// Update returns; otherwise none is. The model must not be used after the call.
func (f *File) Update(change func(*classifier.Model) error) error {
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

	stored := store.Of(m.model)
	if stored.Position.Stream != "" {
		stored.Refusal = ErrReplica
	}
	if err := f.with(m, change); err != nil || !stored.Changed() {
		return err
	}
	stored.Time = time.Now().Unix()
	switch record, err := stored.Appendix(); {
	case err != nil:
		return f.explain(err)
	case record != nil:
		return appendTo(path, m.stat, record)
	}
	return f.explain(replace(path, m.stat, func(w io.Writer) error { return stored.Encode(w, stored.Status) }))
}

// Try is Update, except that nothing is saved and no writer is held up.
func (f *File) Try(change func(*classifier.Model) error) error {
	m, err := f.load(false)
	if err != nil {
		return err
	}
	defer m.release()
	return f.with(m, change)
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

// TrainTexts learns the texts of each class as one batch, as Model.Train does.
func (f *File) TrainTexts(classes map[string][]string) (report classifier.Report, err error) {
	err = f.Update(func(m *classifier.Model) error {
		batch := m.NewBatch()
		for label, texts := range classes {
			for _, text := range texts {
				if err := batch.Add(label, classifier.Document{Data: []byte(text)}); err != nil {
					return err
				}
			}
		}
		report, err = m.Train(batch)
		return err
	})
	return report, err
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
