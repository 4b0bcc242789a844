package spam

import (
	"bytes"
	"io"

	"github.com/chaff/chaff/classifier"
)

// separatorNote ends the last field of a stamp that has its own empty line.
const separatorNote = "; separator=added"

// Stamp writes a message with the judgement's fields at the top of its header,
// below a mailbox's "From " line, and with the line ends of the line that
// follows. Up to the first empty line, fields that mode renames get
// RenamedPrefix. Every other byte is copied as it is.
//
// An indented first line would continue the stamp's last field. So it is set
// off by an empty line, and X-Chaff says "separator=added".
func (j Judgement) Stamp(w io.Writer, message classifier.Document, mode Mode) error {
	c := newCopier(w, message)
	c.keepEnvelope()
	line := c.line()
	lineEnd := "\n"
	if bytes.HasSuffix(line, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	stamp := make([]byte, 0, 320)
	for i, f := range j.Fields(mode) {
		if i > 0 {
			stamp = append(stamp, lineEnd...)
		}
		stamp = append(append(append(stamp, f.Name...), ": "...), f.Value...)
	}
	if indented(line) {
		c.insert(append(stamp, separatorNote+lineEnd+lineEnd...))
		return c.keepRest()
	}
	c.insert(append(stamp, lineEnd...))
	for ; !endsHeader(line); line = c.line() {
		if mode.renamesLine(line) {
			c.insert([]byte(RenamedPrefix))
		}
		c.keepLine()
	}
	return c.keepRest()
}

func indented(line []byte) bool { return len(line) > 0 && (line[0] == ' ' || line[0] == '\t') }

func endsHeader(line []byte) bool {
	return len(line) == 0 || string(line) == "\n" || string(line) == "\r\n"
}
