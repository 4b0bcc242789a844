package mail

import "bytes"

// skipComments returns b from its first byte that is neither white space nor
// in a comment.
func skipComments(b []byte) []byte {
	for len(b) > 0 && (isSpace(b[0]) || b[0] == '(') {
		b = b[max(1, commentSize(b)):]
	}
	return b
}

// commentSize measures the comment that starts b, if one does. A comment that
// is never closed ends before a semicolon.
func commentSize(b []byte) int {
	if len(b) == 0 || b[0] != '(' {
		return 0
	}
	const maxComment = 256 // keeps a field of open brackets linear
	b = b[:min(len(b), maxComment)]
	for i, depth := 0, 0; i < len(b); i++ {
		switch b[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	comment, _, _ := bytes.Cut(b, []byte(";"))
	return len(comment)
}

// cutToken splits off the word that starts b, after any comments.
func cutToken(b []byte) (token, rest []byte) {
	b = bytes.TrimLeft(skipComments(b), `"`)
	for i, c := range b {
		if isSpace(c) || c == ';' || c == '(' || c == '"' || c == ',' || c == '/' || c == '=' {
			return b[:i], b[i:]
		}
	}
	return b, nil
}

// firstToken returns the value that precedes a field's parameters.
func firstToken(value []byte) []byte {
	token, _ := cutToken(value)
	return token
}

// appendMediaType appends the "type/subtype" of a Content-Type in lower case.
func appendMediaType(dst, field []byte) []byte {
	major, rest := cutToken(field)
	dst = AppendLower(dst, major)
	if rest, ok := bytes.CutPrefix(skipComments(rest), []byte("/")); ok {
		dst = AppendLower(append(dst, '/'), firstToken(rest))
	}
	return dst
}

// maxSections bounds the pieces of a parameter split as in RFC 2231.
const maxSections = 16

// A param is the value of a parameter as it is written.
type param struct {
	sections [maxSections][]byte
	escaped  [maxSections]bool
	charset  []byte
	comment  []byte // that touches the end of an unquoted value
}

// findParam finds the first parameter with the given lower-case name, in any
// of the forms of RFC 2231.
func findParam(field []byte, name string) (p param) {
	for len(field) > 0 {
		var key, value []byte
		key, value, field = nextParam(field)
		if !HasPrefixFold(key, name) {
			continue
		}
		key = key[len(name):]
		if len(key) == 0 {
			p = param{sections: [maxSections][]byte{value}}
			if !bytes.HasPrefix(value, []byte(`"`)) {
				p.comment = field[:commentSize(field)]
			}
			return p
		}
		n := sectionNumber(key)
		if n >= 0 && n < maxSections && p.sections[n] == nil {
			p.sections[n], p.escaped[n] = value, key[len(key)-1] == '*'
		}
	}
	if p.escaped[0] { // charset'language'text
		value := bytes.Trim(p.sections[0], `"`)
		if charset, rest, ok := bytes.Cut(value, []byte("'")); ok {
			p.charset, p.sections[0] = charset, rest[bytes.IndexByte(rest, '\'')+1:]
		}
	}
	return p
}

// sectionNumber reads the "*", "*1" or "*1*" after a name, or returns -1.
func sectionNumber(suffix []byte) int {
	digits := bytes.Trim(suffix, "*")
	if suffix[0] != '*' || len(digits) > 4 {
		return -1
	}
	n := 0
	for _, c := range digits {
		if c-'0' >= 10 {
			return -1
		}
		n = 10*n + int(c-'0')
	}
	return n
}

func (p *param) appendTo(dst []byte) []byte {
	for n, value := range p.sections[:] {
		switch {
		case value == nil:
		case p.escaped[n]:
			dst = AppendUnescaped(dst, bytes.Trim(value, `"`), '%')
		default:
			dst = appendUnquoted(dst, value)
		}
	}
	return dst
}

// appendParam appends the bytes of the parameter that findParam finds.
func appendParam(dst, field []byte, name string) []byte {
	if bytes.IndexByte(field, '=') < 0 {
		return dst
	}
	p := findParam(field, name)
	return p.appendTo(dst)
}

// Param returns the value of a parameter of the part's Content-Type, using buf.
func (p *Part) Param(buf []byte, name string) []byte {
	return appendParam(buf[:0], p.Header.Get("content-type"), name)
}

// appendTextParam appends a parameter in UTF-8, from the charset that RFC 2231
// gives it or from the encoded words that many mailers write instead.
func (d *Decoder) appendTextParam(dst, field []byte, name string) []byte {
	if bytes.IndexByte(field, '=') < 0 {
		return dst
	}
	p := findParam(field, name)
	d.param = p.appendTo(d.param[:0])
	if len(p.charset) > 0 {
		return append(dst, d.toUTF8(&d.word, d.param, p.charset)...)
	}
	return d.AppendValue(dst, d.param)
}

// nextParam cuts the first name=value out of field. An unquoted value may
// hold "=", and the semicolon between parameters may be missing.
func nextParam(field []byte) (key, value, rest []byte) {
	for {
		key, rest = cutToken(field)
		rest = skipComments(rest)
		switch {
		case len(rest) == 0:
			return nil, nil, nil
		case rest[0] == '=':
			rest = skipComments(rest[1:])
			end := valueSize(rest)
			return key, rest[:end], rest[end:]
		case len(key) == 0:
			rest = rest[1:]
		}
		field = rest
	}
}

// valueSize measures the value that starts b. Brackets in an unquoted value are
// a comment only at its end, so "a(1).txt" is whole.
func valueSize(b []byte) (end int) {
	if bytes.HasPrefix(b, []byte(`"`)) {
		for end = 1; end < len(b) && b[end] != '"'; end++ {
			if b[end] == '\\' {
				end++
			}
		}
		return min(end+1, len(b))
	}
	ends := func(i int) bool { return i == len(b) || b[i] == ';' || isSpace(b[i]) }
	for !ends(end) {
		n := commentSize(b[end:])
		if n > 0 && ends(end+n) {
			break
		}
		end += max(1, n)
	}
	return end
}

func appendUnquoted(dst, value []byte) []byte {
	value, quoted := bytes.CutPrefix(value, []byte(`"`))
	if !quoted {
		return append(dst, value...)
	}
	for i := 0; i < len(value) && value[i] != '"'; i++ {
		if value[i] == '\\' && i+1 < len(value) {
			i++
		}
		if c := value[i]; c != '\r' && c != '\n' {
			dst = append(dst, c)
		}
	}
	return dst
}
