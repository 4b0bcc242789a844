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

// Limits on the shape of a message. What lies past them is read as plain text.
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
	Filename []byte
	Text     []byte // the decoded body of a text part, with LF line ends, in UTF-8 if it declares a charset
	HTML     bool   // Text is HTML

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
	parts  int
	excess Excess
	nested int     // how many encoded messages enclose this walker's
	inner  *Walker // for the next of those

	boundaries, params, decoded, converted, text []byte
}

// A multipart is a container whose closing boundary has not been seen.
type multipart struct {
	start, end int // of its boundary in Walker.boundaries
	depth      int
	digest     bool
}

// Walk calls visit for the message in file or, if that is nil, in data, and
// for each of its parts in order. It fails only if file cannot be read.
func (w *Walker) Walk(data []byte, file *io.SectionReader, visit func(*Part)) (Excess, error) {
	w.in.Reset(data, file)
	w.parts, w.excess = 0, 0
	w.walk(0, visit)
	err := w.in.Err()
	w.in.Reset(nil, nil)
	return w.excess, err
}

func (w *Walker) walk(depth int, visit func(*Part)) {
	w.open, w.boundaries = w.open[:0], w.boundaries[:0]
	message, digest := true, false
	for {
		p := w.readHeader(depth, message, digest)
		if isMessage(p.Type) && p.encoding == identity && w.within(depth) {
			visit(p)
			depth, message, digest = depth+1, true, false
			continue
		}
		container := bytes.HasPrefix(p.Type, []byte("multipart/")) && w.within(depth) && w.push(p)

		window, last := w.in.Peek()
		d := w.findDelimiter(window, last, true)
		p.body = window[:d.start]
		if d.found {
			p.body = bytes.TrimSuffix(bytes.TrimSuffix(p.body, []byte("\n")), []byte("\r"))
		}
		// A reader sees no preamble, but does see a container that has no parts.
		preamble := container && (d.found && !d.closing && d.level == len(w.open)-1 || !d.found && !last)
		if !preamble && w.readBody(p, visit) && !d.found && !last {
			w.excess |= TextTooLarge
		}
		if preamble {
			visit(p)
		}

		if !w.nextPart(d, last) {
			return
		}
		parent := w.open[len(w.open)-1]
		depth, message, digest = parent.depth+1, false, parent.digest
		if w.parts >= maxParts {
			w.excess |= TooManyParts
			w.open = w.open[:0]
		}
	}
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

	contentType := h.Get("content-type")
	mediaType := firstToken(contentType)
	switch {
	case bytes.IndexByte(mediaType, '/') > 0:
	case digest && len(mediaType) == 0:
		mediaType = []byte("message/rfc822")
	default:
		mediaType = []byte("text/plain")
	}
	b := AppendLower(w.params[:0], mediaType)
	typeEnd := len(b)
	b = appendParam(b, contentType, "charset")
	charsetEnd := len(b)
	b = appendParam(b, h.Get("content-disposition"), "filename")
	if len(b) == charsetEnd {
		b = appendParam(b, contentType, "name")
	}
	w.params = b
	w.part = Part{
		Header: h, Depth: depth, Message: message,
		Type: b[:typeEnd], Charset: b[typeEnd:charsetEnd], Filename: b[charsetEnd:],
	}
	switch name := firstToken(h.Get("content-transfer-encoding")); {
	case HasPrefixFold(name, "base64"):
		w.part.encoding = base64
	case HasPrefixFold(name, "quoted-printable"):
		w.part.encoding = quotedPrintable
	}
	return &w.part
}

// readBody visits a part that holds no others as they stand, and reports
// whether it was read rather than skipped as an attachment.
func (w *Walker) readBody(p *Part, visit func(*Part)) bool {
	if !isText(p) {
		visit(p)
		return false
	}
	text := p.decodeBody(&w.decoded)
	if isMessage(p.Type) && p.encoding != identity && w.within(p.Depth) {
		if w.nested < maxEncodedDepth {
			visit(p)
			w.walkEncoded(text, p.Depth+1, visit)
			return true
		}
		w.excess |= TooDeep
	}
	p.HTML = string(p.Type) == "text/html" || string(p.Type) == "application/xhtml+xml"
	charset := p.Charset
	if p.HTML && len(charset) == 0 {
		charset = metaCharset(text)
	}
	p.Text = withLineFeeds(&w.text, w.toUTF8(&w.converted, text, charset))
	visit(p)
	return true
}

func (w *Walker) walkEncoded(message []byte, depth int, visit func(*Part)) {
	if w.inner == nil {
		w.inner = &Walker{nested: w.nested + 1}
	}
	w.inner.in.Reset(message, nil)
	w.inner.parts, w.inner.excess = w.parts, w.excess
	w.inner.walk(depth, visit)
	w.parts, w.excess = w.inner.parts, w.inner.excess
}

func (p *Part) decodeBody(buf *[]byte) []byte {
	switch p.encoding {
	case base64:
		*buf = appendBase64((*buf)[:0], p.body)
	case quotedPrintable:
		*buf = appendUnescaped((*buf)[:0], p.body, '=')
	default:
		return p.body
	}
	return *buf
}

func isMessage(mediaType []byte) bool {
	return string(mediaType) == "message/rfc822" || string(mediaType) == "message/global"
}

// isText reports whether a mail reader may show the part as text. Readers
// show plain text and HTML even when it is marked as an attachment.
func isText(p *Part) bool {
	major, minor, _ := bytes.Cut(p.Type, []byte("/"))
	switch string(major) {
	case "message", "multipart":
		return true
	case "text":
		return string(minor) == "plain" || string(minor) == "html" ||
			!HasPrefixFold(p.Header.Get("content-disposition"), "attachment")
	}
	return string(p.Type) == "application/xhtml+xml"
}
