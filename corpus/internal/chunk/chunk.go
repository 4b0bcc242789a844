// Package chunk reads a stream into memory that is written only once, so that
// the pieces cut from it can be handed out without being copied.
package chunk

import (
	"bytes"
	"errors"
	"io"
)

// A stream of unknown length starts with a chunk that holds a usual message,
// and works up to one that makes the cost of a read vanish.
const (
	firstSize = 16 << 10
	fullSize  = 1 << 20
)

// A Reader is a window on a stream. Every slice it returns stays valid and
// unchanged for ever.
type Reader struct {
	src  io.Reader
	buf  []byte // read and not yet taken; its spare capacity is unwritten
	next int    // size of the next chunk
	left int64  // bytes still expected, or negative if that is unknown
	err  error
}

// NewReader returns a Reader of src. A positive size is the length of a file,
// which saves memory and the read that would find its end.
func NewReader(src io.Reader, size int64) *Reader {
	if size <= 0 {
		return &Reader{src: src, next: firstSize, left: -1}
	}
	return &Reader{src: src, next: fullSize, left: size}
}

// Bytes returns the window: what has been read and not yet taken.
func (r *Reader) Bytes() []byte { return r.buf[:len(r.buf):len(r.buf)] }

// More widens the window, and reports false if the stream has ended instead.
func (r *Reader) More() bool {
	for r.err == nil {
		if len(r.buf) == cap(r.buf) {
			r.grow()
		}
		room := r.buf[len(r.buf):cap(r.buf)]
		var n int
		n, r.err = r.src.Read(room)
		r.buf = r.buf[:len(r.buf)+n]
		r.left -= int64(n)
		if r.left == 0 && n < len(room) && r.err == nil {
			r.err = io.EOF
		}
		if n > 0 {
			return true
		}
	}
	return false
}

func (r *Reader) grow() {
	size := max(r.next, 2*len(r.buf))
	if r.left >= 0 {
		// The byte to spare shows whether the file has grown.
		size = int(min(int64(size), int64(len(r.buf))+r.left+1))
	}
	r.buf = append(make([]byte, 0, size), r.buf...)
	r.next = min(4*r.next, fullSize)
}

// Peek returns the next n bytes, or fewer if the stream ends before them.
func (r *Reader) Peek(n int) []byte {
	for len(r.buf) < n && r.More() {
	}
	n = min(n, len(r.buf))
	return r.buf[:n:n]
}

// PeekLine returns the line that starts at an offset in the window, with its
// line feed. A line that would end past limit is cut one byte after it. The
// result is empty at the end of the stream.
func (r *Reader) PeekLine(offset, limit int) []byte {
	for scanned := offset; ; {
		b := r.buf[:min(len(r.buf), limit+1)]
		if i := bytes.IndexByte(b[scanned:], '\n'); i >= 0 {
			return b[offset : scanned+i+1]
		}
		scanned = len(b)
		if scanned > limit || !r.More() {
			return b[offset:]
		}
	}
}

// Take removes the first n bytes from the window and returns them.
func (r *Reader) Take(n int) []byte {
	taken := r.buf[:n:n]
	r.buf = r.buf[n:]
	return taken
}

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (n int, err error) {
	if len(r.buf) == 0 && r.err == nil {
		n, r.err = r.src.Read(p)
		r.left = -1
		return n, r.err
	}
	if len(r.buf) == 0 {
		return 0, r.err
	}
	return len(r.Take(copy(p, r.buf))), nil
}

// Err returns the error that ended the stream early, if any.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}
