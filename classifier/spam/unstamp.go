package spam

import (
	"bytes"
	"fmt"
	"io"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/spool"
)

// Unstamped calls use with the message as it was before Stamp, byte for byte,
// or as it is if it does not begin with a stamp. The document is valid only
// during the call.
//
// Models ignore the fields of a stamp. This is for the message whose header is
// so malformed or so large that adding any field changes where it seems to end.
func Unstamped(message classifier.Document, use func(original classifier.Document) error) error {
	if c := newCopier(io.Discard, message); !dropStamp(&c) {
		return use(message)
	}
	var original spool.Buffer
	defer func() { _ = original.Close() }() // the file has served its purpose
	c := newCopier(&original, message)
	dropStamp(&c)
	if !indented(c.line()) {
		for line := c.line(); !endsHeader(line); line = c.line() {
			if rest, ok := bytes.CutPrefix(line, []byte(RenamedPrefix)); ok && Full.renamesLine(rest) {
				c.drop(len(RenamedPrefix))
			}
			c.keepLine()
		}
	}
	if err := c.keepRest(); err != nil {
		return fmt.Errorf("taking the stamp off the message: %w", err)
	}
	message.Data, message.Large = original.Content()
	return use(message)
}

// dropStamp moves c past the stamp, and reports whether it found one that Stamp
// could have written. Taking off any other might turn a header into a body or a
// body into a header, and so let a sender hide text.
func dropStamp(c *copier) bool {
	c.keepEnvelope()
	mode := Full
	if startsField(c.line(), ownField) {
		mode = Trial
	}
	separated := false
	for _, name := range mode.names() {
		line := c.line()
		if !startsField(line, name) || line[len(line)-1] != '\n' {
			return false
		}
		separated = bytes.HasSuffix(bytes.TrimRight(line, "\r\n"), []byte(separatorNote))
		c.drop(len(line))
	}
	if separated {
		if !endsHeader(c.line()) {
			return false
		}
		c.drop(len(c.line()))
	}
	return separated == indented(c.line())
}

func startsField(line []byte, name string) bool {
	rest, ok := bytes.CutPrefix(line, []byte(name))
	return ok && bytes.HasPrefix(rest, []byte(": "))
}
