package markup

import (
	"bytes"
	"unicode/utf8"

	"github.com/chaff/chaff/internal/mail"
)

// The marks that keep the kinds of name apart.
const (
	tagMark       = '<'
	classMark     = '.'
	idMark        = '#'
	attributeMark = '['
)

// nameKey hashes a name without regard to letter case, with FNV-1a. Names that
// collide only make more rules match.
func nameKey(mark byte, name []byte) uint64 {
	const prime = 0x100000001b3
	h := uint64(mark) * prime
	for _, c := range name {
		h = (h ^ uint64(c|0x20)) * prime
	}
	return h
}

// A selector lists names that are needed for it to match. It may ask for more,
// so it matches at least the elements that it does in a browser.
type selector struct {
	own      []nameID // of the element
	previous []nameID // of the element just before it
	above    []nameID // each of some ancestor

	fragment []byte // what the element's class attribute must hold, if anything

	// exact is set if nothing more is asked for than a tag, one class or ID, or
	// both. That class or ID is spelt so.
	exact    bool
	spelling []byte
}

// parseSelector reads one selector of a list. It is not ok if it selects
// something other than the text of elements.
func (s *stylesheet) parseSelector(css []byte) (sel selector, ok bool) {
	css = skipBlank(css)
	sel.exact = isExact(trimSpace(css))
	above := len(s.ids)
	previous, own := above, above
	var combinator byte
	for len(css) > 0 {
		c := css[0]
		switch {
		case commentSize(css) > 0:
			css = css[commentSize(css):]
			continue
		case isSpace(c) || c == '>' || c == '+' || c == '~':
			if combinator == 0 || !isSpace(c) {
				combinator = c
			}
			css = css[1:]
			continue
		case combinator != 0:
			// Of the siblings on the left, only the subject's neighbour is kept.
			s.ids = append(s.ids[:previous], s.ids[own:]...)
			switch combinator {
			case '+':
			case '~':
				s.ids = s.ids[:previous]
			default:
				previous = len(s.ids)
			}
			own, combinator, sel.fragment = len(s.ids), 0, nil
		}
		switch {
		case c == classMark || c == idMark:
			sel.spelling, _ = cutName(css[1:])
			css = s.need(c, css[1:])
		case c == '[':
			var inside []byte
			inside, css = cutCSS(css[1:], ']')
			sel.fragment = s.needAttribute(inside)
		case c == ':':
			var name []byte
			name, css = cutName(bytes.TrimLeft(css, ":"))
			if isDecoration(name) {
				return sel, false
			}
			css = s.skipPseudoClass(name, css)
		case isNameByte(c) || c == '\\':
			css = s.need(tagMark, css)
			if bytes.HasPrefix(css, []byte("|")) { // that was a namespace
				s.ids = s.ids[:own]
			}
		default:
			css = css[1:]
		}
	}
	sel.above, sel.previous, sel.own = s.ids[above:previous], s.ids[previous:own], s.ids[own:]
	return sel, true
}

// isExact reports whether css is "tag", "tag.class", ".class" or the like.
func isExact(css []byte) bool {
	tag, rest := cutName(css)
	if len(rest) == 0 {
		return len(tag) > 0 && isLetter(tag[0])
	}
	name, end := cutName(rest[1:])
	return (len(tag) == 0 || isLetter(tag[0])) && (rest[0] == classMark || rest[0] == idMark) &&
		len(name) > 0 && isLetter(name[0]) && len(end) == 0
}

// isDecoration reports whether a pseudo-element is no part of an element's text.
func isDecoration(name []byte) bool {
	var buf [16]byte
	switch string(mail.AppendLower(buf[:0], name[:min(len(name), len(buf))])) {
	case "before", "after", "marker", "selection", "placeholder":
		return true
	}
	return mail.HasPrefixFold(name, "-webkit-") && !mail.HasPrefixFold(name, "-webkit-any") || mail.HasPrefixFold(name, "-moz-focus")
}

// skipPseudoClass returns what follows a pseudo-class, given what follows the
// start of its name.
func (s *stylesheet) skipPseudoClass(name, css []byte) []byte {
	if bytes.EqualFold(name, []byte("root")) && !bytes.HasPrefix(css, []byte(`\`)) {
		s.need(tagMark, []byte("html"))
	}
	css = s.unescape(css)
	if bytes.HasPrefix(css, []byte("(")) {
		_, css = cutCSS(css[1:], ')')
	}
	return css
}

// need adds the name that starts css to the selector, and returns the rest.
func (s *stylesheet) need(mark byte, css []byte) []byte {
	css = s.unescape(css)
	s.ids = append(s.ids, s.intern(nameKey(mark, s.unescaped)))
	return css
}

// needAttribute adds what lies in square brackets, where mail often writes a
// class. If it asks for only a piece of one, that is returned.
func (s *stylesheet) needAttribute(css []byte) (fragment []byte) {
	if bytes.ContainsAny(css, `|\/`) {
		return nil
	}
	name, rest := cutName(trimSpace(css))
	operator, value := cutByte(trimSpace(rest), '=')
	word, end := cutName(bytes.TrimLeft(value, `"' `))
	whole := (len(operator) == 0 || string(operator) == "~") && len(word) > 0 &&
		(len(end) == 0 || end[0] == '"' || end[0] == '\'' || end[0] == ' ')
	isClass := bytes.EqualFold(name, []byte("class"))
	switch {
	case whole && isClass:
		s.need(classMark, word)
	case whole && bytes.EqualFold(name, []byte("id")):
		s.need(idMark, word)
	default:
		s.need(attributeMark, name)
		s.attributes = true
		if isClass {
			return word
		}
	}
	return nil
}

// unescape puts the name that starts css in s.unescaped, and returns the rest.
func (s *stylesheet) unescape(css []byte) []byte {
	s.unescaped = s.unescaped[:0]
	for {
		var name []byte
		name, css = cutName(css)
		s.unescaped = append(s.unescaped, name...)
		if len(css) == 0 || css[0] != '\\' {
			return css
		}
		css = css[1:]
		var r rune
		n := 0
		for ; n < min(6, len(css)) && hexDigit(css[n]) >= 0; n++ {
			r = r<<4 | rune(hexDigit(css[n]))
		}
		if n == 0 {
			r, n = utf8.DecodeRune(css)
		} else if n < len(css) && isSpace(css[n]) {
			n++
		}
		s.unescaped, css = utf8.AppendRune(s.unescaped, r), css[n:]
	}
}
