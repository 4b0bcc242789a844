package mbox

import (
	"bytes"

	"github.com/chaff/chaff/internal/mail"
)

const (
	marker = "From "

	// lookahead is how much is needed to judge a line that starts with the
	// marker: the line and the first fields after it.
	lookahead = 4 << 10
)

// Begins reports whether b starts like an mbox, after any empty lines.
func Begins(b []byte) bool {
	return isSeparator(bytes.TrimLeft(b, "\r\n"))
}

// isSeparator reports whether the line that starts b begins a message. With a
// sender and a date in the usual form it always does. With a sender alone, or
// a date in another form, it does if a mail header follows. Prose has neither.
func isSeparator(b []byte) bool {
	rest, ok := bytes.CutPrefix(b[:min(len(b), lookahead)], []byte(marker))
	if !ok {
		return false
	}
	line, after, _ := bytes.Cut(rest, []byte("\n"))
	line = bytes.TrimSpace(line)
	if bytes.HasPrefix(line, []byte(":")) {
		return false // "From :" is an old spelling of the field
	}
	clock := clockIndex(line)
	if clock >= 0 && endsWithDay(line[:clock]) {
		return true
	}
	return (clock >= 0 || !bytes.ContainsAny(line, " \t")) && mail.BeginsWithHeader(after)
}

// clockIndex returns the offset of the last " hh:mm" in line, or -1.
func clockIndex(line []byte) int {
	for i := len(line) - len(" hh:mm"); i >= 0; i-- {
		if line[i] == ' ' && line[i+3] == ':' && isDigit(line[i+1]) && isDigit(line[i+2]) && isDigit(line[i+4]) && isDigit(line[i+5]) {
			return i
		}
	}
	return -1
}

// endsWithDay reports whether b ends as "sender Mon Jan  2" does.
func endsWithDay(b []byte) bool {
	if len(b) == 0 || !isDigit(b[len(b)-1]) {
		return false
	}
	b = bytes.TrimRight(b, "0123456789 ")
	if len(b) < len("s Mon Jan") {
		return false
	}
	b = b[len(b)-len(" Mon Jan"):]
	return bytes.Contains([]byte(" Mon Tue Wed Thu Fri Sat Sun "), b[:5]) &&
		bytes.Contains([]byte(" Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"), b[4:]) && b[0] == ' '
}

func isDigit(c byte) bool { return c-'0' <= 9 }
