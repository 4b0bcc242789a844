package mail

import (
	"bytes"
	"cmp"
	"io"
)

// A copier copies a message of any size, with edits at the starts of lines.
// What lies between two edits goes out in one write. It keeps the first error.
type copier struct {
	w      io.Writer
	in     Input
	window []byte
	last   bool // the message ends with the window
	kept   int  // how much of the window is waiting to be written
	err    error
}

func newCopier(w io.Writer, m Message) copier {
	c := copier{w: w}
	c.in.Reset(m.Data, m.Large)
	c.window, c.last = c.in.Peek()
	return c
}

// line returns the rest of the current line, or a window's worth if it is
// longer. It is empty at the end of the message, and valid until the next call.
func (c *copier) line() []byte {
	for {
		rest := c.window[c.kept:]
		if i := bytes.IndexByte(rest, '\n'); i >= 0 {
			return rest[:i+1]
		}
		if c.last || len(rest) == Window {
			return rest
		}
		c.drop(0)
		c.window, c.last = c.in.Peek()
	}
}

// keepLine moves past the current line, however long it is.
func (c *copier) keepLine() {
	for {
		line := c.line()
		c.kept += len(line)
		if len(line) == 0 || line[len(line)-1] == '\n' {
			return
		}
	}
}

// keepEnvelope moves past the "From " lines that mailboxes put before a
// message, which must stay first. "From :" is an old spelling of the field.
func (c *copier) keepEnvelope() {
	for {
		rest, ok := bytes.CutPrefix(bytes.TrimPrefix(c.line(), []byte(">")), []byte("From "))
		if !ok || !bytes.HasSuffix(rest, []byte("\n")) || bytes.TrimLeft(rest, " \t")[0] == ':' {
			return
		}
		c.keepLine()
	}
}

// keepRest finishes the copy.
func (c *copier) keepRest() error {
	for {
		c.kept = len(c.window)
		c.drop(0)
		if c.last || c.err != nil {
			return cmp.Or(c.err, c.in.Err())
		}
		c.window, c.last = c.in.Peek()
	}
}

// drop writes what has been kept, and leaves out the next n bytes.
func (c *copier) drop(n int) {
	c.write(c.window[:c.kept])
	c.in.Skip(c.kept + n)
	c.window, c.kept = c.window[c.kept+n:], 0
}

func (c *copier) insert(b []byte) {
	c.drop(0)
	c.write(b)
}

func (c *copier) write(b []byte) {
	if c.err == nil && len(b) > 0 {
		_, c.err = c.w.Write(b)
	}
}
