package mail

import (
	"bytes"
	"slices"

	"github.com/chaff/chaff/internal/mail/swar"
)

// maxFields is the most fields that a Header lists, besides the essential ones.
const maxFields = 1000

// essential are the fields that identify a message or say how to read its body.
// The first of each is listed wherever it is, so that padding cannot hide it.
var essential = [...]string{
	"from", "to", "date", "message-id", "subject", "content-type", "content-transfer-encoding", "content-disposition",
}

// maxStrayLines is the longest run of unindented lines that is still taken
// for the continuation of a field.
const maxStrayLines = 100

// A Field is one header field. Both slices point into the message. Value is
// as written, folds included, without the space around it.
type Field struct {
	Name, Value []byte
}

// Is reports whether the field has the given lower-case name.
func (f Field) Is(name string) bool {
	return len(f.Name) == len(name) && HasPrefixFold(f.Name, name)
}

// A Header is the parsed header of a message or part. It can be reused.
type Header struct {
	Fields []Field
	Size   int  // bytes before the body, the blank line included
	Excess bool // there were more than maxFields

	// first has, for each initial, the number from 1 of the first field with it, or
	// of an earlier one. Get is asked for many fields that are not there.
	first [128]uint8
}

// initial hashes the size and the first letter of a name.
func initial(size int, first byte) int { return (5*size + 9*int(first&0x1f)) & 127 }

// Parse reads the header at the start of b, which may be empty. It skips a
// byte-order mark and a mailbox's "From " line.
//
// A line that is no field ends the header, as when the blank line is missing,
// unless it looks like a continuation that lost its indent.
func (h *Header) Parse(b []byte) {
	h.Fields, h.Excess = h.Fields[:0], false
	clear(h.first[:])
	at := envelopeSize(b)
	var listed [len(essential)]bool // past the limit
	for name, colon := fieldName(b[at:]); name != nil; {
		f, start := Field{Name: name}, at+colon+1
		at, name, colon = fieldEnd(b, start)
		f.Value = bytes.TrimSpace(b[start:at])
		if len(h.Fields) >= maxFields {
			h.Excess = true
			i := slices.IndexFunc(essential[:], f.Is)
			if i < 0 || listed[i] {
				continue
			}
			listed[i] = true
		}
		h.Fields = append(h.Fields, f)
	}
	for i := len(h.Fields) - 1; i >= 0; i-- {
		name := h.Fields[i].Name
		h.first[initial(len(name), name[0])] = uint8(min(i+1, 255))
	}
	h.Size = at + blankLine(b[at:])
}

// Get returns the value of the first field with the given lower-case name.
func (h *Header) Get(name string) []byte {
	first := h.first[initial(len(name), name[0])]
	if first == 0 {
		return nil
	}
	for _, f := range h.Fields[first-1:] {
		if f.Is(name) {
			return f.Value
		}
	}
	return nil
}

// BeginsWithHeader reports whether b starts like a mail message: with fields,
// at least one of which is usual in mail.
func BeginsWithHeader(b []byte) bool {
	var h Header
	h.Parse(b)
	return slices.ContainsFunc(h.Fields, func(f Field) bool { return usualName(f.Name) })
}

// envelopeSize measures what stores put before the first field.
func envelopeSize(b []byte) int {
	at := len(b) - len(bytes.TrimPrefix(b, []byte("\xef\xbb\xbf")))
	for bytes.HasPrefix(bytes.TrimPrefix(b[at:], []byte(">")), []byte("From ")) {
		if name, _ := fieldName(b[at:]); name != nil {
			break
		}
		next := lineEnd(b, at)
		if name, _ := fieldName(b[next:]); name == nil && !bytes.HasPrefix(b[next:], []byte(">From ")) {
			break // prose that begins with "From"
		}
		at = next
	}
	return at
}

// fieldName returns the name of the field that starts b, or nil, and the
// offset of its colon. The obsolete space before the colon is allowed only
// after a capitalised, usual name, since prose has it too.
func fieldName(b []byte) (name []byte, colon int) {
	n := 0
	for size := 8; size == 8; n += size {
		x := swar.Load(b, n)
		size = swar.First(swar.Equal(x, ':') | ((x-'!'*swar.Ones)|(x+swar.Ones)|x)&swar.Highs) // or not from '!' to '~'
	}
	colon = n
	for colon < len(b) && (b[colon] == ' ' || b[colon] == '\t') {
		colon++
	}
	switch {
	case n == 0 || colon == len(b) || b[colon] != ':':
	case b[0] == '<' || b[0] == '>' || b[0] == '-' && b[1] == '-': // markup, a quotation, a boundary
	case bytes.HasPrefix(b[colon:], []byte("://")):
	case colon > n && (b[0] > 'Z' || !usualName(b[:n])):
	default:
		return b[:n], colon
	}
	return nil, 0
}

// fieldEnd returns the offset just past the field that includes b[at], and
// what fieldName says of the line there.
func fieldEnd(b []byte, at int) (end int, name []byte, colon int) {
	for {
		at = lineEnd(b, at)
		if at == len(b) {
			return at, nil, 0
		}
		if b[at] == ' ' || b[at] == '\t' {
			continue
		}
		if name, colon := fieldName(b[at:]); name != nil {
			return at, name, colon
		}
		if !strayParameter(b, at) {
			at = strayLinesEnd(b, at)
			name, colon = fieldName(b[at:])
			return at, name, colon
		}
	}
}

// strayParameter reports whether the unindented line at b[at] is a parameter
// that the line before announced with a semicolon.
func strayParameter(b []byte, at int) bool {
	name, _, ok := bytes.Cut(b[at:lineEnd(b, at)], []byte("="))
	return ok && bytes.HasSuffix(bytes.TrimRight(b[:at], " \t\r\n"), []byte(";")) &&
		!bytes.ContainsAny(name, " <") && !bytes.HasPrefix(name, []byte("--"))
}

// strayLinesEnd returns where the header goes on after the unindented lines at
// b[start]: at a field that is clearly one. If none follows before a blank
// line, they are the body, and it returns start.
func strayLinesEnd(b []byte, start int) int {
	at := start
	for range maxStrayLines + 1 {
		if at == len(b) || blankLine(b[at:]) > 0 || bytes.HasPrefix(b[at:], []byte("--")) {
			break
		}
		if name, _ := fieldName(b[at:]); usualName(name) {
			return at
		}
		at = lineEnd(b, at)
	}
	return start
}

// usualName reports whether mail commonly has a field of this name.
func usualName(name []byte) bool {
	var buf [32]byte
	switch string(AppendLower(buf[:0], name[:min(len(name), len(buf))])) {
	case "from", "to", "cc", "subject", "date", "message-id", "received", "return-path", "delivered-to",
		"reply-to", "sender", "mime-version", "in-reply-to", "references", "dkim-signature", "authentication-results", "received-spf":
		return true
	}
	return HasPrefixFold(name, "x-") || HasPrefixFold(name, "content-") || HasPrefixFold(name, "list-")
}

// blankLine returns the length of the empty line that starts b, or 0.
func blankLine(b []byte) int {
	n := 0
	for n < len(b) && b[n] == '\r' {
		n++
	}
	if n < len(b) && b[n] == '\n' {
		return n + 1
	}
	return 0
}

// lineEnd returns the offset just past the line that includes b[at].
func lineEnd(b []byte, at int) int {
	if i := bytes.IndexByte(b[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(b)
}
