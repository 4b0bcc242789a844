package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/spool"
)

// firstBuffer takes most messages in one read. It is also the buffer of one on disk.
const firstBuffer = 32 << 10

// ErrTooLarge is wrapped by the error for a message over the size limit.
var ErrTooLarge = errors.New("the message is too large")

// A Message collects what a client sends, up to the size limit. What it has no
// memory for goes to an unlinked temporary file.
type Message struct {
	core    *Core
	content spool.Buffer
	claim   claim
}

// NewMessage returns an empty message, which the caller must release.
func (c *Core) NewMessage() *Message {
	if m, ok := c.messages.Get().(*Message); ok {
		return m
	}
	m := &Message{core: c, content: spool.Buffer{Limit: InMemory}}
	m.content.Grow(firstBuffer)
	return m
}

// Release ends the use of the message and of its Document.
func (m *Message) Release() {
	_ = m.content.Close() // the file has served its purpose
	grown := m.claim.memory
	m.core.room.release(&m.claim)
	if !grown { // else its memory is left to the collector
		m.content.Reset()
		m.core.messages.Put(m)
	}
}

// Document returns what has been collected.
func (m *Message) Document() classifier.Document {
	data, large := m.content.Content()
	return classifier.Document{Data: data, Large: large}
}

// Bytes returns what has been collected, and reads it back if it is on disk.
func (m *Message) Bytes() ([]byte, error) {
	data, large := m.content.Content()
	if large == nil {
		return data, nil
	}
	data = make([]byte, large.Size())
	_, err := io.ReadFull(large, data)
	return data, err
}

// Fits returns an error if n more bytes would be over the limit.
func (m *Message) Fits(n int64) error {
	if n > m.core.MaxSize-m.content.Size() {
		return fmt.Errorf("%w: the limit is %d bytes, which --max-size raises", ErrTooLarge, m.core.MaxSize)
	}
	return nil
}

// Write appends as much of p as fits. It may have to wait for room.
func (m *Message) Write(p []byte) (int, error) {
	tooLarge := m.Fits(int64(len(p)))
	if tooLarge != nil {
		p = p[:m.core.MaxSize-m.content.Size()]
	}
	if err := m.core.room.grow(&m.claim, m.content.Size()+int64(len(p)), m.core.Timeout); err != nil {
		return 0, err
	}
	m.content.Limit = InMemory // the claim covers what stays there
	if m.claim.onDisk() {
		m.content.Limit = firstBuffer
		m.core.room.writing.take()
		defer m.core.room.writing.release()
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
		case m.claim.waited && errors.Is(readErr, os.ErrDeadlineExceeded):
			return total, errNoRoom // the delay was not the client's
		case readErr != nil:
			return total, fmt.Errorf("%w: reading the message: %w", ErrRequest, readErr)
		case total > Small:
			runtime.Gosched() // decompressing never blocks, and would keep the core from small messages
		}
	}
}
