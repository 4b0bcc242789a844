package markup

import (
	"bytes"

	"github.com/chaff/chaff/internal/mail"
)

// This file finds the pieces of CSS. It works in place: tdewolff/parse takes
// 940 ns and 19 allocations to list the declarations of a usual style
// attribute, and a newsletter has hundreds.

// The kinds of byte that a search through CSS stops at.
const (
	enclosing = 1 << iota // it may keep others from ending anything
	semicolon
	comma
	blank
)

var cssMarks = [256]uint8{
	';': semicolon, ',': comma, ' ': blank, '\\': enclosing, '"': enclosing, '\'': enclosing, '/': enclosing,
	'(': enclosing, ')': enclosing, '[': enclosing, ']': enclosing, '{': enclosing, '}': enclosing,
}

// indexCSS returns the offset of the first byte a or b that is not escaped, nor
// in a string, a comment or brackets. If there is none it returns len(css).
func indexCSS(css []byte, a, b byte) int {
	var buf [32]byte
	closers, marks := buf[:0], enclosing|cssMarks[a]|cssMarks[b]
	for i := 0; i < len(css); i++ {
		i += skipUnmarked(css[i:], marks)
		if i == len(css) {
			break
		}
		c := css[i]
		if len(closers) == 0 && (c == a || c == b) {
			return i
		}
		switch c {
		case '\\':
			i++
		case '"', '\'':
			i = indexUnescaped(css, i+1, c, '\n')
		case '/':
			i += max(0, commentSize(css[i:])-1)
		case '(':
			if startsBareURL(css, i) {
				i = indexUnescaped(css, i+1, ')', ')')
			} else {
				closers = append(closers, ')')
			}
		case '[', '{':
			closers = append(closers, c+2)
		case ')', ']', '}':
			if len(closers) > 0 && closers[len(closers)-1] == c {
				closers = closers[:len(closers)-1]
			}
		}
	}
	return len(css)
}

func skipUnmarked(css []byte, marks uint8) int {
	for i, c := range css {
		if cssMarks[c]&marks != 0 {
			return i
		}
	}
	return len(css)
}

func cutCSS(css []byte, separator byte) (before, after []byte) {
	i := indexCSS(css, separator, separator)
	return css[:i], css[min(i+1, len(css)):]
}

func indexUnescaped(css []byte, i int, a, b byte) int {
	for ; i < len(css) && css[i] != a && css[i] != b; i++ {
		if css[i] == '\\' {
			i++
		}
	}
	return i
}

// startsBareURL reports whether the bracket at css[i] is that of a url() with
// no quotation marks, in which only the closing bracket means anything.
func startsBareURL(css []byte, i int) bool {
	if i < 3 || !mail.HasPrefixFold(css[i-3:], "url") || i > 3 && isNameByte(css[i-4]) {
		return false
	}
	i = skipSpace(css, i+1)
	return i < len(css) && css[i] != '"' && css[i] != '\''
}

// commentSize measures the comment that starts css, if one does.
func commentSize(css []byte) int {
	if len(css) < 2 || css[0] != '/' || css[1] != '*' {
		return 0
	}
	_, rest, _ := bytes.Cut(css[2:], []byte("*/"))
	return len(css) - len(rest)
}

// skipBlank returns css without the white space and comments that start it.
func skipBlank(css []byte) []byte {
	for {
		css = css[skipSpace(css, 0):]
		n := commentSize(css)
		if n == 0 {
			return css
		}
		css = css[n:]
	}
}

// appendValue appends a value in lower case, with one space for each stretch of
// white space and comments inside it.
func appendValue(dst, value []byte) []byte {
	for value = skipBlank(value); len(value) > 0; {
		c := value[0]
		if isSpace(c) || c == '/' && commentSize(value) > 0 {
			value = skipBlank(value)
			if len(value) > 0 {
				dst = append(dst, ' ')
			}
			continue
		}
		if c-'A' < 26 {
			c |= 0x20
		}
		dst, value = append(dst, c), value[1:]
	}
	return dst
}

// cutName splits off the name that starts css, as far as any escape.
func cutName(css []byte) (name, rest []byte) {
	i := 0
	for i < len(css) && isNameByte(css[i]) {
		i++
	}
	return css[:i], css[i:]
}

func isNameByte(c byte) bool { return nameBytes[c] }

var nameBytes = func() (is [256]bool) {
	for i := range is {
		c := byte(i)
		is[i] = isLetter(c) || isDigit(c) || c == '-' || c == '_' || c >= 0x80
	}
	return is
}()

// cutNumber splits off a decimal number. An exponent is left in the rest.
func cutNumber(b []byte) (n float32, rest []byte, ok bool) {
	sign, i := float32(1), 0
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		if b[0] == '-' {
			sign = -1
		}
		i++
	}
	const huge = 1e9 // keeps every product finite
	for ; i < len(b) && isDigit(b[i]); i++ {
		n, ok = min(10*n+float32(b[i]-'0'), huge), true
	}
	if i+1 < len(b) && b[i] == '.' && isDigit(b[i+1]) {
		place := float32(0.1)
		for i++; i < len(b) && isDigit(b[i]); i++ {
			n, place, ok = n+place*float32(b[i]-'0'), place/10, true
		}
	}
	return sign * n, b[i:], ok
}

// Sizes in pixels that stand for those which depend on the reader.
const (
	usualFont = 16
	minRoot   = 8 // a page whose root has a smaller font is all in doubt
	viewport  = 800
)

// parseLength reads a length in pixels, given those of 1em and of 100%.
func parseLength(value []byte, em, whole float32) (pixels float32, ok bool) {
	n, unit, ok := cutNumber(value)
	switch string(unit) {
	case "px", "":
		return n, ok
	case "pt":
		return n * 4 / 3, ok
	case "pc":
		return n * 16, ok
	case "in":
		return n * 96, ok
	case "cm":
		return n * 37.8, ok
	case "mm":
		return n * 3.78, ok
	case "em":
		return n * em, ok
	case "ex", "ch":
		return n * em / 2, ok
	case "rem":
		return n * 10, ok // the root's font is often made so
	case "%":
		return n * whole / 100, ok
	case "vw", "vh", "vmin", "vmax":
		return n * viewport / 100, ok
	}
	return 0, false
}
