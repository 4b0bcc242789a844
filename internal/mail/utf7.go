package mail

import (
	"bytes"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// appendUTF7 decodes UTF-7 (RFC 2152), which the web's charsets leave out but
// mail readers show. A "+" starts a run of UTF-16 in base64.
func appendUTF7(dst, src []byte) []byte {
	var units []byte
	for {
		plain, rest, found := bytes.Cut(src, []byte("+"))
		dst = append(dst, plain...)
		if !found {
			return dst
		}
		n := 0
		for n < len(rest) && base64Values[rest[n]] != notBase64 {
			n++
		}
		if n == 0 {
			dst = append(dst, '+')
		}
		units, src = appendBase64(units[:0], rest[:n]), bytes.TrimPrefix(rest[n:], []byte("-"))
		for i := 0; i+1 < len(units); i += 2 {
			r := rune(units[i])<<8 | rune(units[i+1])
			if i+3 < len(units) {
				if pair := utf16.DecodeRune(r, rune(units[i+2])<<8|rune(units[i+3])); pair != unicode.ReplacementChar {
					r, i = pair, i+2
				}
			}
			dst = utf8.AppendRune(dst, r)
		}
	}
}
