// Package spool holds a stream of any size in bounded memory, by moving it to
// an unlinked temporary file when it grows large.
package spool

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// DefaultLimit is the size up to which a Buffer stays in memory by default.
const DefaultLimit = 4 << 20

// A Buffer collects what is written to it. The zero value is empty and ready.
// ReadAt may be called from many goroutines once the writing is over.
type Buffer struct {
	Limit int // replaces DefaultLimit if it is not 0, and may change between writes

	tail    []byte // what follows the file's content
	file    *os.File
	flushed int64
	remove  string // a file that the system would not unlink while it is open
}

// Grow makes room in memory for n bytes, or as many as the limit allows.
func (b *Buffer) Grow(n int) { b.tail = slices.Grow(b.tail, min(n, b.limit())) }

func (b *Buffer) limit() int { return cmp.Or(b.Limit, DefaultLimit) }

// Spare returns the free room in memory, of which it makes some if need be.
// What is read into its start can then be written without being moved.
func (b *Buffer) Spare() []byte {
	if len(b.tail) == cap(b.tail) {
		b.Grow(min(len(b.tail), b.limit()-len(b.tail)) + 1) // twice as much, or just past the limit
	}
	return b.tail[len(b.tail):cap(b.tail)]
}

// Reset empties a closed buffer, and keeps its memory.
func (b *Buffer) Reset() { *b = Buffer{Limit: b.Limit, tail: b.tail[:0]} }

// Write appends p.
func (b *Buffer) Write(p []byte) (int, error) {
	if len(b.tail)+len(p) <= b.limit() {
		b.tail = append(b.tail, p...)
		return len(p), nil
	}
	if err := b.flush(b.tail); err != nil {
		return 0, err
	}
	b.tail = b.tail[:0]
	if cap(b.tail) > 2*b.limit() { // the limit has been lowered
		b.tail = make([]byte, 0, b.limit())
	}
	if err := b.flush(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (b *Buffer) flush(p []byte) error {
	if b.file == nil {
		file, err := os.CreateTemp("", "chaff-")
		if err != nil {
			return fmt.Errorf("spooling large input (set TMPDIR to a writable folder): %w", err)
		}
		b.file = file
		if os.Remove(file.Name()) != nil {
			b.remove = file.Name()
		}
	}
	if _, err := b.file.WriteAt(p, b.flushed); err != nil {
		return fmt.Errorf("spooling large input (set TMPDIR to a folder with room): %w", err)
	}
	b.flushed += int64(len(p))
	return nil
}

// Size returns the number of bytes written.
func (b *Buffer) Size() int64 { return b.flushed + int64(len(b.tail)) }

// ReadAt implements io.ReaderAt.
func (b *Buffer) ReadAt(p []byte, off int64) (n int, err error) {
	if off < b.flushed {
		n, err = b.file.ReadAt(p[:min(int64(len(p)), b.flushed-off)], off)
		if err != nil || n == len(p) {
			return n, err
		}
	}
	more, err := bytes.NewReader(b.tail).ReadAt(p[n:], off+int64(n)-b.flushed)
	return n + more, err
}

// Content returns what was written: as data if it is all in memory, and
// otherwise as large. Both are valid until Close.
func (b *Buffer) Content() (data []byte, large *io.SectionReader) {
	if b.file == nil {
		return b.tail, nil
	}
	return nil, io.NewSectionReader(b, 0, b.Size())
}

// Close frees the temporary file, if there is one.
func (b *Buffer) Close() error {
	if b.file == nil {
		return nil
	}
	err := b.file.Close()
	if b.remove != "" {
		err = errors.Join(err, os.Remove(b.remove))
	}
	return err
}
