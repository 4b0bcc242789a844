package models

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/chaff/chaff/classifier"
)

// A mapping is a version of a file, and the memory that it points into.
type mapping struct {
	model *classifier.Model
	stat  fs.FileInfo // nil if there was no file
	data  []byte
	users atomic.Int64
}

// load maps the file anew, for one user.
func (h *handle) load(thorough bool) (*mapping, error) {
	m := new(mapping)
	m.users.Store(1)
	err := m.read(h.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && h.fresh != nil:
		m.model, err = classifier.New(*h.fresh)
	case err == nil:
		m.model, err = decode(m.data, thorough)
	}
	if err == nil && h.fresh != nil { // another process may have created it
		err = h.agrees(m.model, classifier.Settings{Kind: h.fresh.Kind, Method: h.fresh.Method, Language: h.fresh.Language})
	}
	if err != nil {
		m.release()
		return nil, h.explain(err)
	}
	return m, nil
}

// agrees fails unless the model has the settings in wanted that are not zero.
func (h *handle) agrees(model *classifier.Model, wanted classifier.Settings) error {
	has := model.Settings()
	amended, err := has.Amend(wanted)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", h.path, err)
	case amended != has:
		return fmt.Errorf("%s has the settings %+v, not %+v: leave out those that differ, or apply them with Configure", h.path, has, amended)
	}
	return nil
}

func (m *mapping) read(path string) error {
	file, err := os.OpenFile(path, os.O_RDONLY|nonblocking, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // nothing was written
	if m.stat, err = file.Stat(); err != nil {
		return err
	}
	if !m.stat.Mode().IsRegular() {
		return fmt.Errorf("%w: it is not a regular file", ErrNotModel)
	}
	if m.stat.Size() > 0 {
		if m.data, err = mapFile(file, int(m.stat.Size())); err != nil {
			return &fs.PathError{Op: "map", Path: path, Err: err}
		}
	}
	return nil
}

func (m *mapping) release() {
	if m.users.Add(-1) == 0 && m.data != nil {
		unmapFile(m.data)
	}
}

// sameContent reports whether a file has been left alone between two looks.
// Either is nil if there was no file.
func sameContent(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
