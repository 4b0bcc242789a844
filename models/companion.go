package models

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// A Companion is a file that goes with a model, such as the record of a mail
// account. It is as private as a new model, and is replaced as safely.
type Companion struct {
	Data []byte // nil if there is no file

	path   string
	unlock func() // nil unless the lock is held
}

// OpenCompanion reads the file at path, if there is one. Others who open it wait
// until it is saved or closed.
func OpenCompanion(path string) (c *Companion, err error) {
	c = &Companion{path: path}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if c.path, c.unlock, err = lock(path); err != nil {
		return nil, err
	}
	if c.Data, err = os.ReadFile(c.path); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Save replaces the file, and closes it.
func (c *Companion) Save(data []byte) (err error) {
	defer c.Close()
	if c.unlock == nil {
		if c.path, c.unlock, err = lock(c.path); err != nil {
			return err
		}
	}
	old, _ := os.Stat(c.path) // nil if there is none
	return replace(c.path, old, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Close lets others open the file.
func (c *Companion) Close() {
	if c.unlock != nil {
		c.unlock()
		c.unlock = nil
	}
}
