// Package mail walks the parts of a mail message and decodes their text.
//
// It never gives up. Stricter parsers stop at a missing boundary or a stray
// byte, which lets a sender hide text from a filter that a mail reader shows.
// docs/reading.md lists where it departs from the RFCs.
package mail

import (
	"bytes"
	"io"
)

// Limits on the shape of a message. What lies past them is read as doubtful text.
const (
	maxDepth = 64
	maxParts = 5000

	// maxEncodedDepth bounds attached messages in base64 or quoted-printable
	// inside one another, each of which needs a buffer.
	maxEncodedDepth = 3
)

// Excess is a set of limits that a message went past.
type Excess uint8

// The limits.
const (
	TooDeep Excess = 1 << iota
	TooManyParts
	HeaderTooLarge
	TextTooLarge
)

// A Part is a message or one of its parts. All that it points to is valid
// only until the function that received it returns.
type Part struct {
	Header   *Header
	Depth    int    // 0 for the message itself
	Message  bool   // Header is that of a message, attached or not
	Type     []byte // media type, in lower case
	Charset  []byte // as declared
	Filename []byte // in UTF-8 if it declares a charset
	Format   Format
	Text     []byte // the decoded body of a text part, with LF line ends, in UTF-8 if it declares a charset

	Attached  bool // it is a file or an enclosed message, or lies in one
	Doubtful  bool // a reader has to open it, or it lies past a limit
	Continued bool // the part has been visited before, and this is more of its text

	body     []byte
	encoding encodingKind
}

type encodingKind uint8

const (
	identity encodingKind = iota
	base64
	quotedPrintable
)

// A Walker walks messages. The zero value is ready, and can be reused by one
// goroutine at a time.
type Walker struct {
	Decoder
	in     Input
	header Header
	part   Part
	open   []multipart
	tally
	nested int     // how many encoded messages enclose this walker's
	inner  *Walker // for the next of those

	boundaries, params, decoded, converted, text, joined []byte
}

// A tally is what a message has used of the limits.
type tally struct {
	parts, textLeft int
	excess          Excess
}

// A place is what a part inherits from those around it.
type place struct {
	depth              int
	attached, doubtful bool
}

func (p *Part) inside() place { return place{p.Depth + 1, p.Attached, p.Doubtful} }

// A multipart is a container whose closing boundary has not been seen.
type multipart struct {
	start, end int // of its boundary in Walker.boundaries
	comment    int // the size of a comment at the boundary's end, which some readers keep
	inside     place
	digest     bool
}

// Walk calls visit for the message in file or, if that is nil, in data, and
// for each of its parts in order. It fails only if file cannot be read.
func (w *Walker) Walk(data []byte, file *io.SectionReader, visit func(*Part)) (Excess, error) {
	w.in.Reset(data, file)
	w.tally = tally{textLeft: maxText}
	w.walk(place{}, visit)
	err := w.in.Err()
	w.in.Reset(nil, nil)
	return w.excess, err
}

func (w *Walker) walk(at place, visit func(*Part)) {
	w.open, w.boundaries = w.open[:0], w.boundaries[:0]
	message, digest := true, false
	for {
		p := w.readHeader(at.depth, message, digest)
		p.Attached = p.Attached || at.attached
		p.Doubtful = p.Doubtful || at.doubtful || w.excess&TooManyParts != 0
		if p.Format == enclosed && p.encoding == identity && w.within(p.Depth) {
			visit(p)
			at, message, digest = p.inside(), true, false
			continue
		}
		container := false
		if bytes.HasPrefix(p.Type, []byte("multipart/")) {
			if w.within(p.Depth) {
				container = w.push(p)
			} else {
				p.Doubtful = true
			}
		}

		d, last := w.findBody(p, true)
		// A reader sees no preamble, but does see a container that has no parts.
		preamble := container && (d.found && !d.closing && d.level == len(w.open)-1 || !d.found && !last)
		if preamble || p.Format == Opaque {
			visit(p)
		} else {
			d, last = w.readText(p, d, last, visit)
		}

		if !w.nextPart(d, last) {
			return
		}
		parent := w.open[len(w.open)-1]
		at, message, digest = parent.inside, false, parent.digest
		if w.parts >= maxParts {
			w.excess |= TooManyParts
			w.open = w.open[:0]
		}
	}
}

// findBody gives p what lies between the cursor and the next boundary, or as
// much of it as a window holds.
func (w *Walker) findBody(p *Part, atLineStart bool) (d delimiter, last bool) {
	window, last := w.in.Peek()
	d = w.findDelimiter(window, last, atLineStart)
	p.body = window[:d.start]
	if d.found {
		p.body = bytes.TrimSuffix(bytes.TrimSuffix(p.body, []byte("\n")), []byte("\r"))
	}
	return d, last
}

// within reports whether a container at this depth may be opened.
func (w *Walker) within(depth int) bool {
	switch {
	case depth >= maxDepth:
		w.excess |= TooDeep
	case w.parts >= maxParts:
		w.excess |= TooManyParts
	default:
		return true
	}
	return false
}

// readHeader moves past the header at the cursor and describes its part.
func (w *Walker) readHeader(depth int, message, digest bool) *Part {
	w.parts++
	window, last := w.in.Peek()
	if w.excess&TooManyParts != 0 {
		window, last, digest = nil, true, false
	}
	h := &w.header
	h.Parse(window)
	if h.Excess || h.Size == len(window) && !last {
		w.excess |= HeaderTooLarge
	}
	if w.in.file != nil { // the next Peek may move the bytes
		h.Parse(bytes.Clone(window[:h.Size]))
	}
	w.in.Skip(h.Size)

	contentType, disposition := h.Get("content-type"), h.Get("content-disposition")
	b := appendMediaType(w.params[:0], contentType)
	switch {
	case bytes.IndexByte(b, '/') > 0:
	case digest && len(b) == 0:
		b = append(b, "message/rfc822"...)
	default:
		b = append(b[:0], "text/plain"...)
	}
	typeEnd := len(b)
	b = appendParam(b, contentType, "charset")
	charsetEnd := len(b)
	b = w.appendTextParam(b, disposition, "filename")
	if len(b) == charsetEnd {
		b = w.appendTextParam(b, contentType, "name")
	}
	w.params = b
	mediaType, filename := b[:typeEnd], b[charsetEnd:]
	format, byName := formatOf(mediaType, filename)
	closed := byName || HasPrefixFold(firstToken(disposition), "attachment")
	w.part = Part{
		Header: h, Depth: depth, Message: message,
		Type: mediaType, Charset: b[typeEnd:charsetEnd], Filename: filename, Format: format,
		Attached: closed || format == enclosed || len(filename) > 0, Doubtful: closed,
	}
	switch name := firstToken(h.Get("content-transfer-encoding")); {
	case HasPrefixFold(name, "base64"):
		w.part.encoding = base64
	case HasPrefixFold(name, "quoted-printable"):
		w.part.encoding = quotedPrintable
	}
	return &w.part
}
