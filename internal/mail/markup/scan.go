package markup

import (
	"bytes"
	"html"

	"github.com/chaff/chaff/internal/mail"
)

// scanTag reads a tag from its name on, as the HTML standard's tokenizer
// does, and fills r.attributes.
func (r *Reader) scanTag(b []byte) (name, rest []byte) {
	i := 0
	for i < len(b) && !endsName(b[i]) {
		i++
	}
	r.names, r.attributes = mail.AppendLower(r.names[:0], b[:i]), r.attributes[:0]
	name = r.names
	for {
		for i < len(b) && (b[i] <= ' ' || b[i] == '/') {
			i++
		}
		if i == len(b) || b[i] == '>' {
			return name, b[min(i+1, len(b)):]
		}
		start := i
		for i++; i < len(b) && !endsName(b[i]) && b[i] != '='; {
			i++
		}
		key := b[start:i]
		var value []byte
		i = skipSpace(b, i)
		if i < len(b) && b[i] == '=' {
			value, i = scanValue(b, skipSpace(b, i+1))
		}
		if len(r.attributes) < maxAttributes {
			r.names = mail.AppendLower(r.names, key)
			r.attributes = append(r.attributes, Attribute{r.names[len(r.names)-len(key):], value})
		}
	}
}

// scanValue reads an attribute's value at b[i]. A quotation mark that is
// never closed counts as none.
func scanValue(b []byte, i int) (value []byte, end int) {
	if i < len(b) && (b[i] == '"' || b[i] == '\'') {
		if n := bytes.IndexByte(b[i+1:], b[i]); n >= 0 {
			return b[i+1 : i+1+n], i + n + 2
		}
	}
	for end = i; end < len(b) && b[end] > ' ' && b[end] != '>'; {
		end++
	}
	return b[i:end], end
}

// skipComment returns what follows the comment that starts b. Its two opening
// hyphens may also close it.
func skipComment(b []byte) []byte {
	for at := len("<!--"); ; {
		i := bytes.IndexByte(b[at:], '>')
		if i < 0 {
			return b[len(b):]
		}
		at += i + 1
		if bytes.HasSuffix(b[:at], []byte("-->")) || at > 7 && bytes.HasSuffix(b[:at], []byte("--!>")) {
			return b[at:]
		}
	}
}

func skipSpace(b []byte, i int) int {
	for i < len(b) && b[i] <= ' ' {
		i++
	}
	return i
}

func endsName(c byte) bool { return c <= ' ' || c == '/' || c == '>' }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }

const (
	maxEntity   = 32   // the longest named reference has 31 letters
	maxEntities = 4096 // bounds the cache, whose keys senders choose
)

// AppendText appends text with its character references decoded.
func (r *Reader) AppendText(dst, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '&')
		if i < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:i]...), text[i:]
		n := 1
		if len(text) > 1 && text[1] == '#' {
			n = 2
		}
		for n < len(text) && (isLetter(text[n]) || text[n]-'0' < 10) && (n <= maxEntity || text[1] == '#') {
			n++
		}
		if n < len(text) && text[n] == ';' {
			n++
		}
		if n < len(text) && text[n] == '=' && text[n-1] != ';' && text[1] != '#' { // a parameter in a URL
			dst = append(dst, text[:n]...)
		} else {
			dst = r.appendEntity(dst, text[:n])
		}
		text = text[n:]
	}
}

// appendEntity decodes one reference. The commonest are spelt out, because
// package html builds its table on first use, which a short-lived process feels.
func (r *Reader) appendEntity(dst, entity []byte) []byte {
	switch string(entity) {
	case "&nbsp;":
		return append(dst, ' ')
	case "&", "&amp;":
		return append(dst, '&')
	}
	text, ok := r.entities[string(entity)]
	if !ok {
		key := string(entity)
		text = html.UnescapeString(key)
		if r.entities == nil || len(r.entities) == maxEntities {
			r.entities = map[string]string{}
		}
		if len(key) <= maxEntity+2 {
			r.entities[key] = text
		}
	}
	return append(dst, text...)
}
