package mail

import (
	"bytes"
	"strconv"
)

// firstToken returns the value that precedes a field's parameters.
func firstToken(value []byte) []byte {
	for bytes.HasPrefix(value, []byte("(")) {
		_, value, _ = bytes.Cut(value, []byte(")"))
		value = bytes.TrimSpace(value)
	}
	value = bytes.TrimLeft(value, `"`)
	for i, c := range value {
		if isSpace(c) || c == ';' || c == '(' || c == '"' || c == ',' {
			return value[:i]
		}
	}
	return value
}

// maxSections bounds the pieces of a parameter split as in RFC 2231.
const maxSections = 16

// appendParam appends the value of the first parameter with the given
// lower-case name, joining and unescaping the forms of RFC 2231.
func appendParam(dst, field []byte, name string) []byte {
	start := len(dst)
	var sections [maxSections][]byte
	var escaped [maxSections]bool
	for len(field) > 0 {
		var key, value []byte
		key, value, field = nextParam(field)
		if !HasPrefixFold(key, name) {
			continue
		}
		key = key[len(name):]
		if len(key) == 0 {
			return appendUnquoted(dst, value)
		}
		if key[0] != '*' {
			continue
		}
		n := 0
		if digits := bytes.Trim(key, "*"); len(digits) > 0 {
			var err error
			if n, err = strconv.Atoi(string(digits)); err != nil {
				continue
			}
		}
		if n >= 0 && n < maxSections && sections[n] == nil {
			sections[n], escaped[n] = value, key[len(key)-1] == '*'
		}
	}
	for n, value := range sections {
		if !escaped[n] {
			dst = appendUnquoted(dst, value)
			continue
		}
		if len(dst) == start { // charset'language'text
			value = value[bytes.LastIndexByte(value, '\'')+1:]
		}
		dst = appendUnescaped(dst, bytes.Trim(value, `"`), '%')
	}
	return dst
}

// nextParam cuts the first name=value out of field. An unquoted value may
// hold "=", and the semicolon between parameters may be missing.
func nextParam(field []byte) (key, value, rest []byte) {
	key, rest, found := bytes.Cut(field, []byte("="))
	if !found {
		return nil, nil, nil
	}
	key = bytes.TrimSpace(key)
	key = key[bytes.LastIndexAny(key, "; \t\n)")+1:]
	rest = bytes.TrimSpace(rest)
	end := 0
	if bytes.HasPrefix(rest, []byte(`"`)) {
		for end = 1; end < len(rest) && rest[end] != '"'; end++ {
			if rest[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(rest))
	} else {
		for end < len(rest) && rest[end] != ';' && !isSpace(rest[end]) {
			end++
		}
	}
	return key, rest[:end], rest[end:]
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
