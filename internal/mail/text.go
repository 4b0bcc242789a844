package mail

import "bytes"

// Limits on the bytes of text parts that are decoded, before decoding. No part
// takes more than half of what is left, so that later ones are always read.
const (
	maxText  = 6 * Window
	minPiece = 1 << 10 // is read of a part however little is left
)

// readText visits a text part whose body starts at the cursor and ends at d,
// or else goes on. In that case it is visited a window at a time. The results
// are those of the last search for its end.
func (w *Walker) readText(p *Part, d delimiter, last bool, visit func(*Part)) (delimiter, bool) {
	for {
		whole := d.found || last
		if !whole {
			p.body = p.body[:pieceSize(p)]
		}
		size := len(p.body)
		p.body = p.body[:min(size, max(w.textLeft/2, minPiece))]
		w.textLeft -= len(p.body)
		if !whole || len(p.body) < size {
			w.excess |= TextTooLarge
			// A style sheet anywhere in a page may hide its text.
			p.Doubtful = p.Doubtful || p.Format == HTML || p.Format == AMP
		}
		w.readPiece(p, visit)
		if whole || w.textLeft <= maxText/2 || p.Format == enclosed {
			return d, last
		}
		atLineStart := p.body[size-1] == '\n'
		w.in.Skip(size)
		d, last = w.findBody(p, atLineStart)
		p.Continued = true
	}
}

// pieceSize returns where to cut a body that goes on: between words if it can,
// and between the groups of base64.
func pieceSize(p *Part) int {
	tail := len(p.body) - maxDelimiter
	size := len(p.body)
	if i := bytes.LastIndexAny(p.body[tail:], " \n"); i >= 0 {
		size = tail + i + 1
	}
	if p.encoding != base64 {
		return size
	}
	letters, whole := 0, size
	for i, c := range p.body[:size] {
		if base64Values[c] != notBase64 {
			letters++
		}
		if letters%4 == 0 {
			whole = i + 1
		}
	}
	return max(whole, tail)
}

func (w *Walker) readPiece(p *Part, visit func(*Part)) {
	text := p.decodeBody(&w.decoded)
	if p.Format == enclosed {
		if w.within(p.Depth) && w.nested < maxEncodedDepth {
			visit(p)
			w.walkEncoded(text, p.inside(), visit)
			return
		}
		if w.nested == maxEncodedDepth {
			w.excess |= TooDeep
		}
		p.Format, p.Doubtful = OtherText, true
	}
	charset := p.Charset
	if len(charset) == 0 && (p.Format == HTML || p.Format == AMP) {
		charset = metaCharset(text)
	}
	text = withLineFeeds(&w.text, w.toUTF8(&w.converted, text, charset))
	switch {
	case p.Format == Calendar:
		w.readInvitation(p, text, visit)
		return
	case p.Format == Plain && w.deletesSpaces(p):
		w.joined = appendUnflowed(w.joined[:0], text)
		text = w.joined
	}
	p.Text = text
	visit(p)
}

func (w *Walker) deletesSpaces(p *Part) bool {
	field := p.Header.Get("content-type")
	is := func(name, value string) bool {
		w.joined = appendParam(w.joined[:0], field, name)
		return bytes.EqualFold(w.joined, []byte(value))
	}
	return bytes.Count(field, []byte("=")) >= 2 && is("delsp", "yes") && is("format", "flowed")
}

func (w *Walker) readInvitation(p *Part, calendar []byte, visit func(*Part)) {
	w.joined = appendUnfolded(w.joined[:0], calendar)
	w.text = appendInvitation(w.text[:0], w.joined, Plain)
	p.Text = w.text
	visit(p)
	w.text = appendInvitation(w.text[:0], w.joined, HTML)
	if len(w.text) > 0 {
		own := *p
		p.Text, p.Format, p.Continued, p.Doubtful = w.text, HTML, true, true
		visit(p)
		*p = own
	}
}

func (w *Walker) walkEncoded(message []byte, at place, visit func(*Part)) {
	if w.inner == nil {
		w.inner = &Walker{nested: w.nested + 1}
	}
	w.inner.in.Reset(message, nil)
	w.inner.tally = w.tally
	w.inner.walk(at, visit)
	w.tally = w.inner.tally
}

func (p *Part) decodeBody(buf *[]byte) []byte {
	switch p.encoding {
	case base64:
		*buf = appendBase64((*buf)[:0], p.body)
	case quotedPrintable:
		*buf = AppendUnescaped((*buf)[:0], p.body, '=')
	default:
		return p.body
	}
	return *buf
}
