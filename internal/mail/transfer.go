package mail

import (
	"bytes"
	"slices"
	"strings"
)

const notBase64 = 0xff

// base64Values gives each letter of the alphabet its value.
var base64Values = func() (values [256]byte) {
	for i := range values {
		values[i] = notBase64
	}
	for i, c := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" {
		values[c] = byte(i)
	}
	return values
}()

// appendBase64 decodes src, ignoring bytes outside the alphabet as RFC 2045
// asks. Padding starts a new group, so pieces encoded apart and joined are
// all read.
func appendBase64(dst, src []byte) []byte {
	dst = slices.Grow(dst, len(src)/4*3+3)
	var bits, held uint
	for len(src) > 0 {
		for held == 0 && len(src) >= 4 {
			a, b, c, d := base64Values[src[0]], base64Values[src[1]], base64Values[src[2]], base64Values[src[3]]
			if a|b|c|d == notBase64 {
				break
			}
			dst, src = append(dst, a<<2|b>>4, b<<4|c>>2, c<<6|d), src[4:]
		}
		if len(src) == 0 {
			break
		}
		if v := base64Values[src[0]]; v != notBase64 {
			bits, held = bits<<6|uint(v), held+6
			if held >= 8 {
				held -= 8
				dst = append(dst, byte(bits>>held))
			}
		} else if src[0] == '=' && held != 6 { // padding never follows a group's first letter
			held = 0
		}
		src = src[1:]
	}
	return dst
}

// AppendUnescaped decodes quoted-printable text, whose mark is '=', or
// percent-encoded text. A mark that starts no escape stands for itself.
func AppendUnescaped(dst, src []byte, mark byte) []byte {
	dst = slices.Grow(dst, len(src))
	for len(src) > 0 {
		if src[0] != mark {
			i := bytes.IndexByte(src, mark)
			if i < 0 {
				return append(dst, src...)
			}
			dst, src = append(dst, src[:i]...), src[i:]
		}
		src = src[1:]
		if len(src) >= 2 {
			if hi, lo := unhex(src[0]), unhex(src[1]); hi|lo < 16 {
				dst, src = append(dst, hi<<4|lo), src[2:]
				continue
			}
		}
		i := 0
		for i < len(src) && src[i] != '\n' && isSpace(src[i]) {
			i++
		}
		if i == len(src) || src[i] == '\n' { // a soft line break
			src = src[min(i+1, len(src)):]
		} else {
			dst = append(dst, mark)
		}
	}
	return dst
}

// unhex returns the value of a hexadecimal digit, or 0xff. The table spares a
// branch between digits and letters that cannot be predicted.
func unhex(c byte) byte { return hexValues[c] }

var hexValues = func() (values [256]byte) {
	for i := range values {
		values[i] = byte(strings.IndexByte("0123456789abcdef", lower(byte(i))))
	}
	return values
}()
