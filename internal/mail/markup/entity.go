package markup

import (
	"bytes"
	"html"
	"unicode/utf8"
)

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
		for n < len(text) && (isLetter(text[n]) || isDigit(text[n])) && (n <= maxEntity || text[1] == '#') {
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
	if c, ok := numbered(entity); ok {
		return utf8.AppendRune(dst, c)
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

// numbered decodes a reference such as "&#8204;" or "&#x200c;", unless it is
// one of the odd ones.
func numbered(entity []byte) (c rune, ok bool) {
	digits, ok := bytes.CutPrefix(bytes.TrimSuffix(entity, []byte(";")), []byte("&#"))
	base := 10
	if len(digits) > 0 && digits[0]|0x20 == 'x' {
		base, digits = 16, digits[1:]
	}
	for _, digit := range digits {
		n := hexDigit(digit)
		if n < 0 || n >= base || c > utf8.MaxRune {
			return 0, false
		}
		c = c*rune(base) + rune(n)
	}
	return c, ok && c != 0 && (c < 0x80 || c > 0x9f) // those between mean Windows-1252
}
