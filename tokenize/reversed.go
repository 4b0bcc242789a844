package tokenize

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text between these is drawn from right to left. The end of a line pops too.
const (
	override = "\u202e"
	pop      = "\u202c"
)

// inReadingOrder returns text with what lies under a right-to-left override in the
// order in which it is read. The result is valid until the next call.
func (t *Tokenizer) inReadingOrder(text []byte) []byte {
	// The override's last byte is rare, and its first is not.
	if t.settings.Textbook || bytes.IndexByte(text, override[2]) < 0 || !bytes.Contains(text, []byte(override)) {
		return text
	}
	out := t.turned[:0]
	for len(text) > 0 {
		var before []byte
		before, text, _ = bytes.Cut(text, []byte(override))
		run := text[:overrideSize(text)]
		out, text = append(out, before...), text[len(run):]
		if isRightToLeft(run) {
			out = append(out, run...)
		} else {
			out = appendReversed(out, run)
		}
	}
	t.turned = out
	return out
}

// overrideSize measures the text that an override just before it covers,
// together with any that follow without a gap.
func overrideSize(text []byte) int {
	for i, c := range text {
		if c == '\n' || c == pop[0] && bytes.HasPrefix(text[i:], []byte(pop)) && !bytes.HasPrefix(text[i+len(pop):], []byte(override)) {
			return i
		}
	}
	return len(text)
}

// isRightToLeft reports whether most of the letters of text belong to scripts
// that are read from right to left, to which an override does nothing.
func isRightToLeft(text []byte) bool {
	lead := 0
	for _, r := range string(text) {
		switch {
		case r >= 0x590 && r <= 0x8ff || r >= 0xfb1d && r <= 0xfefc:
			lead++
		case unicode.IsLetter(r):
			lead--
		}
	}
	return lead > 0
}

func appendReversed(dst, text []byte) []byte {
	const mirrored = "()[]{}<>" // each is drawn as its partner
	for len(text) > 0 {
		r, size := utf8.DecodeLastRune(text)
		character := text[len(text)-size:]
		text = text[:len(text)-size]
		if i := strings.IndexByte(mirrored, character[0]); i >= 0 {
			dst = append(dst, mirrored[i^1])
		} else if r != '\u202e' && r != '\u202c' {
			dst = append(dst, character...)
		}
	}
	return dst
}
