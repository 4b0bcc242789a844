package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/spool"
)

// InMemory is the most of one message that a connection holds in memory. A
// larger one goes to an unlinked temporary file.
const InMemory = 1 << 20

const (
	firstRoom = 32 << 10  // takes most messages in one read
	maxPooled = 128 << 10 // the memory of the few larger ones is left to the collector
)

// ErrTooLarge is wrapped by the error for a message over the size limit.
var ErrTooLarge = errors.New("the message is too large")

// A Message collects what a client sends, up to the size limit.
type Message struct {
	limit   int64
	pool    *sync.Pool
	content spool.Buffer
}

// NewMessage returns an empty message, which the caller must release.
func (c *Core) NewMessage() *Message {
	if m, ok := c.messages.Get().(*Message); ok {
		return m
	}
	m := &Message{limit: c.MaxSize, pool: &c.messages, content: spool.Buffer{Limit: InMemory}}
	m.content.Grow(firstRoom)
	return m
}

// Release ends the use of the message and of its Document.
func (m *Message) Release() {
	_ = m.content.Close() // the file has served its purpose
	if m.content.Size() <= maxPooled {
		m.content.Reset()
		m.pool.Put(m)
	}
}

// Document returns what has been collected.
func (m *Message) Document() classifier.Document {
	data, large := m.content.Content()
	return classifier.Document{Data: data, Large: large}
}

// Fits returns an error if n more bytes would be over the limit.
func (m *Message) Fits(n int64) error {
	if n > m.limit-m.content.Size() {
		return fmt.Errorf("%w: the limit is %d bytes, which --max-size raises", ErrTooLarge, m.limit)
	}
	return nil
}

// Write appends as much of p as fits.
func (m *Message) Write(p []byte) (int, error) {
	tooLarge := m.Fits(int64(len(p)))
	if tooLarge != nil {
		p = p[:m.limit-m.content.Size()]
	}
	n, err := m.content.Write(p)
	return n, cmp.Or(err, tooLarge)
}

// ReadFrom appends all that r has. An error of r's own wraps ErrRequest.
func (m *Message) ReadFrom(r io.Reader) (total int64, err error) {
	for {
		free := m.content.Spare()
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
