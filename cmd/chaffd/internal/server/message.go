package server

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/spool"
)

// InMemory is the most of one message that a connection holds in memory. A
// larger one goes to an unlinked temporary file.
const InMemory = 1 << 20

const (
	pieceSize = 32 << 10  // of a read or a write
	maxPooled = 128 << 10 // the few larger buffers are left to the collector
)

// ErrTooLarge is wrapped by the error for a message over the size limit.
var ErrTooLarge = errors.New("the message is too large")

// A Message collects what a client sends, up to the size limit.
type Message struct {
	limit int64
	pool  *sync.Pool
	data  []byte
	large *spool.Buffer // holds it all, in place of data, once it is over InMemory
}

// NewMessage returns an empty message, which the caller must release.
func (c *Core) NewMessage() *Message {
	if m, ok := c.messages.Get().(*Message); ok {
		return m
	}
	return &Message{limit: c.MaxSize, pool: &c.messages, data: make([]byte, 0, pieceSize)}
}

// Release ends the use of the message and of its Document.
func (m *Message) Release() {
	if m.large != nil {
		_ = m.large.Close() // the file has served its purpose
	}
	m.data, m.large = m.data[:0], nil
	if cap(m.data) <= maxPooled {
		m.pool.Put(m)
	}
}

// Size returns the number of bytes collected.
func (m *Message) Size() int64 {
	if m.large != nil {
		return m.large.Size()
	}
	return int64(len(m.data))
}

// Document returns what has been collected.
func (m *Message) Document() classifier.Document {
	if m.large != nil {
		return classifier.Document{Large: io.NewSectionReader(m.large, 0, m.large.Size())}
	}
	return classifier.Document{Data: m.data}
}

// Fits returns an error if n more bytes would be over the limit.
func (m *Message) Fits(n int64) error {
	if n > m.limit-m.Size() {
		return fmt.Errorf("%w: the limit is %d bytes, which --max-size raises", ErrTooLarge, m.limit)
	}
	return nil
}

// Write appends as much of p as fits.
func (m *Message) Write(p []byte) (int, error) {
	tooLarge := m.Fits(int64(len(p)))
	if tooLarge != nil {
		p = p[:m.limit-m.Size()]
	}
	if m.large == nil && len(m.data)+len(p) <= InMemory {
		m.data = append(m.data, p...)
		return len(p), tooLarge
	}
	if m.large == nil {
		m.large = &spool.Buffer{Limit: pieceSize}
		if _, err := m.large.Write(m.data); err != nil {
			return 0, err
		}
		m.data = m.data[:0]
	}
	if _, err := m.large.Write(p); err != nil {
		return 0, err
	}
	return len(p), tooLarge
}

// ReadFrom appends all that r has. An error of r's own wraps ErrRequest.
func (m *Message) ReadFrom(r io.Reader) (total int64, err error) {
	for {
		if len(m.data) == cap(m.data) {
			m.data = slices.Grow(m.data, len(m.data))
		}
		free := m.data[len(m.data):cap(m.data)] // so that Write copies it onto itself
		n, readErr := r.Read(free)
		n, err = m.Write(free[:n])
		total += int64(n)
		switch {
		case err != nil || readErr == io.EOF:
			return total, err
		case readErr != nil:
			return total, fmt.Errorf("%w: reading the message: %w", ErrRequest, readErr)
		}
	}
}
