package mail

import (
	"bytes"
	"fmt"
	"io"

	"github.com/chaff/chaff/internal/spool"
)

// A stamp is the header fields in which chaff gives its verdict. These are their
// names, in order. The first is written on spam only, and a stamp for a trial has
// the last alone.
const (
	FlagField   = "X-Spam-Flag"
	StatusField = "X-Spam-Status"
	LevelField  = "X-Spam-Level"
	OwnField    = "X-Chaff"
)

// RenamedPrefix goes before the name of an incoming field that could pass for
// part of a stamp, so that it is neither trusted nor lost.
const RenamedPrefix = "X-Chaff-Was-"

// separatorNote ends the last field of a stamp that has its own empty line.
const separatorNote = "; separator=added"

func stampNames(trial bool) []string {
	if trial {
		return []string{OwnField}
	}
	return []string{FlagField, StatusField, LevelField, OwnField}
}

// Renames reports whether the field that starts a line gets RenamedPrefix. One
// that has the prefix gets it again, so that renaming can be undone. Mail
// programs allow space before the colon, and some a fold.
func Renames(line []byte, trial bool) bool {
	starts := func(name string) bool { return bytes.EqualFold(line[:min(len(name), len(line))], []byte(name)) }
	for _, name := range stampNames(trial) {
		if starts(name) {
			rest := bytes.TrimLeft(line[len(name):], " \t\r")
			return len(rest) == 0 || rest[0] == ':' || rest[0] == '\n' || starts(RenamedPrefix)
		}
	}
	return false
}

// Stamp writes a message with a stamp of these lines, as spam.Judgement.Stamp
// describes.
func Stamp(w io.Writer, m Message, lines [][]byte, trial bool) error {
	c := newCopier(w, m)
	c.keepEnvelope()
	line := c.line()
	lineEnd := "\n"
	if bytes.HasSuffix(line, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	stamp := bytes.Join(lines, []byte(lineEnd))
	if indented(line) {
		c.insert(append(stamp, separatorNote+lineEnd+lineEnd...))
		return c.keepRest()
	}
	c.insert(append(stamp, lineEnd...))
	for ; !endsHeader(line); line = c.line() {
		if Renames(line, trial) {
			c.insert([]byte(RenamedPrefix))
		}
		c.keepLine()
	}
	return c.keepRest()
}

// Unstamped calls use with the message as it was before its top stamp, byte for
// byte, or as it is if it has none. That is valid only during the call.
func Unstamped(m Message, use func(m Message, stamped bool) error) error {
	if c := newCopier(io.Discard, m); !dropStamp(&c) {
		return use(m, false)
	}
	var bare spool.Buffer
	defer func() { _ = bare.Close() }() // the file has served its purpose
	bare.Grow(len(m.Data))
	c := newCopier(&bare, m)
	dropStamp(&c)
	if !indented(c.line()) {
		for line := c.line(); !endsHeader(line); line = c.line() {
			if rest, ok := bytes.CutPrefix(line, []byte(RenamedPrefix)); ok && Renames(rest, false) {
				c.drop(len(RenamedPrefix))
			}
			c.keepLine()
		}
	}
	if err := c.keepRest(); err != nil {
		return fmt.Errorf("taking the stamp off the message: %w", err)
	}
	m.Data, m.Large = bare.Content()
	return use(m, true)
}

// dropStamp moves c past the stamp, and reports whether it found one that Stamp
// could have written. Taking off any other might turn a header into a body or a
// body into a header, and so let a sender hide text.
func dropStamp(c *copier) bool {
	c.keepEnvelope()
	names := stampNames(startsField(c.line(), OwnField))
	if startsField(c.line(), StatusField) {
		names = names[1:] // it has no flag
	}
	separated := false
	for _, name := range names {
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

func indented(line []byte) bool { return len(line) > 0 && (line[0] == ' ' || line[0] == '\t') }

func endsHeader(line []byte) bool {
	return len(line) == 0 || string(line) == "\n" || string(line) == "\r\n"
}
