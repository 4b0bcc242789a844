package mail

import (
	"errors"
	"io"
)

// Window is the most that is looked at in one piece. A longer header or part
// is cut there, whether the message is in memory or on disk, so that the two
// read alike.
const Window = 4 << 20

// An Input is a cursor over a message held in memory or read from a file.
// The zero value is an empty message.
type Input struct {
	rest  []byte
	file  *io.SectionReader // nil once rest holds all that is left
	next  int64             // offset in file of the byte after rest
	store []byte
	err   error
}

// Reset points the cursor at the start of file or, if that is nil, of data.
func (in *Input) Reset(data []byte, file *io.SectionReader) {
	if file != nil {
		data = nil
	}
	*in = Input{rest: data, file: file}
}

// Peek returns up to Window bytes at the cursor, and whether they are the
// last. They are valid until Peek is called after a Skip.
func (in *Input) Peek() (window []byte, last bool) {
	if in.file != nil && len(in.rest) <= Window {
		in.fill()
	}
	if len(in.rest) > Window {
		return in.rest[:Window], false
	}
	return in.rest, true
}

// Skip moves the cursor over n bytes that Peek has returned.
func (in *Input) Skip(n int) { in.rest = in.rest[n:] }

// Err returns the error that ended the file early, if any.
func (in *Input) Err() error { return in.err }

// fill reads two windows at once, so that each byte is moved at most once.
func (in *Input) fill() {
	if in.store == nil {
		in.store = make([]byte, min(2*Window, in.file.Size()+1))
	}
	kept := copy(in.store, in.rest)
	n, err := in.file.ReadAt(in.store[kept:], in.next)
	in.rest, in.next = in.store[:kept+n], in.next+int64(n)
	if err == nil {
		return
	}
	if !errors.Is(err, io.EOF) {
		in.err = err
	} else if in.next < in.file.Size() {
		in.err = io.ErrUnexpectedEOF
	}
	in.file = nil
}
