// Package mbox splits a mailbox file into its messages, whatever its dialect.
//
// It changes nothing: a message keeps its "From " line, its ">From " quoting
// and the empty line after it, so the messages add up to the file.
package mbox

import (
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/swar"
	"github.com/chaff/chaff/internal/spool"
)

const (
	maxClaim  = 16 << 20 // how far ahead a Content-Length is checked; it bounds memory
	spoolTail = 64 << 10 // what a message on disk keeps in memory
)

// A Message is one message, in memory or, past spool.DefaultLimit, on disk.
type Message struct {
	Data  []byte
	Spool *spool.Buffer // in place of Data; the caller closes it
}

// add takes the next n bytes of the message from in. Unless they are the whole
// of a small one, they go to disk.
func (m *Message) add(in *chunk.Reader, n int) error {
	if m.Spool == nil && n <= spool.DefaultLimit {
		m.Data = in.Take(n)
		return nil
	}
	if m.Spool == nil {
		m.Spool = &spool.Buffer{Limit: spoolTail}
	}
	_, err := m.Spool.Write(in.Take(n))
	return err
}

// unless returns m if err is nil, and otherwise frees it.
func (m Message) unless(err error) (Message, error) {
	if err == nil {
		return m, nil
	}
	if m.Spool != nil {
		err = errors.Join(err, m.Spool.Close())
	}
	return Message{}, err
}

// Whole returns all that is left of in as one message.
func Whole(in *chunk.Reader) (Message, error) {
	var m Message
	err := m.add(in, len(in.Peek(spool.DefaultLimit+1)))
	if err == nil && m.Spool != nil {
		_, err = io.Copy(m.Spool, in)
	}
	if err == nil {
		err = in.Err()
	}
	return m.unless(err)
}

// A Reader splits a stream for which Begins is true.
type Reader struct {
	// Header is that of the message that Next last returned.
	Header mail.Header

	in     *chunk.Reader
	offset int64
}

// NewReader returns a Reader of in.
func NewReader(in *chunk.Reader) *Reader {
	head := in.Peek(lookahead)
	blank := in.Take(len(head) - len(bytes.TrimLeft(head, "\r\n")))
	return &Reader{in: in, offset: int64(len(blank))}
}

// Offset returns where in the stream the next message begins.
func (r *Reader) Offset() int64 { return r.offset }

// More reports whether there is another message.
func (r *Reader) More() bool { return len(r.in.Peek(1)) > 0 }

// Next returns the next message. One that an error cut short is not returned.
func (r *Reader) Next() (Message, error) {
	var m Message
	// A second separator straight after the first starts no other message.
	scanned := len(r.in.PeekLine(0, lookahead)) + 1
	for {
		end, found := r.scan(scanned)
		if m.Spool == nil {
			r.Header.Parse(r.in.Bytes()[:min(end, mail.Window)])
		}
		if found {
			end = r.claimedEnd(&m, end)
			if end == len(r.in.Bytes()) && r.in.Err() != nil {
				return m.unless(r.in.Err())
			}
			r.offset += int64(end)
			err := m.add(r.in, end)
			return m.unless(err)
		}
		// One byte stays behind, to show whether a marker starts a line.
		r.offset += int64(end - 1)
		if err := m.add(r.in, end-1); err != nil {
			return m.unless(err)
		}
		scanned = 1
	}
}

// scan returns the offset of the first separator at or after from, or of the
// stream's end. If the window gets too wide first, it returns how far it came.
func (r *Reader) scan(from int) (offset int, found bool) {
	for from <= spool.DefaultLimit+1 {
		b := r.in.Bytes()
		i := swar.IndexPair(b[min(from-1, len(b)):], '\n', marker[0])
		if i < 0 {
			if !r.in.More() {
				return len(b), true
			}
			from = max(from, len(b))
			continue
		}
		at := from + i
		if isSeparator(r.in.Peek(at + lookahead)[at:]) {
			return at, true
		}
		from = at + 1
	}
	return from, false
}

// claimedEnd returns where the message ends, given the first separator. That
// is part of the body if Content-Length reaches past it to where another
// message starts or the file ends, as in a dialect that quotes nothing.
func (r *Reader) claimedEnd(m *Message, separator int) int {
	value := r.Header.Get("content-length")
	if value == nil {
		return separator
	}
	length, err := strconv.ParseInt(string(value), 10, 40)
	claim := int64(r.Header.Size) + length
	if m.Spool != nil {
		claim -= m.Spool.Size()
	}
	if err != nil || claim <= int64(separator) || claim > int64(separator+maxClaim) {
		return separator
	}
	b := r.in.Peek(int(claim) + 2*lookahead)
	if int(claim) > len(b) {
		return separator
	}
	rest := b[claim:]
	for range 2 {
		rest = bytes.TrimPrefix(bytes.TrimPrefix(rest, []byte("\r")), []byte("\n"))
	}
	end := len(b) - len(rest)
	if len(rest) == 0 || b[end-1] == '\n' && isSeparator(rest) {
		return end
	}
	return separator
}
