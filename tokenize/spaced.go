package tokenize

import (
	"strings"
	"unicode/utf8"
)

// minSpaced is how many letters in a row, each on its own, make a spaced word.
// Three would take in "U.S.A." and the Russian "а я и".
const minSpaced = 4

// spacers are what may stand between the letters.
const spacers = " .-_*"

// maySpace reports whether the second, fourth and sixth of eight bytes are the
// same, as they are at the start of a spaced word in ASCII.
func maySpace(x uint64) bool { return (x^x>>16)&0xff00ff00 == 0 }

// closeUp rewrites "f r e e   c a s h" or "f.r.e.e" at text[start] as whole
// words, if it is such. They end where they did, and it returns their start.
// The text must end in white space and more.
func (t *Tokenizer) closeUp(text []byte, start int) int {
	spacer, ok := t.spacerAt(text, start)
	if !ok {
		return start
	}
	out, end := t.spare[:0], start
	for at := start; ; {
		_, size := decodeRune(text[at:])
		out, end = append(out, text[at:at+size]...), at+size
		at = end + 1
		if text[end] != spacer && (spacer != ' ' || text[end] > ' ') {
			break
		}
		if spacer == ' ' {
			at = t.skipSpaces(text, end)
		}
		if at >= len(text)-len(padding) || !t.standsAlone(text, at, spacer) {
			break
		}
		if at > end+1 || text[end] != spacer {
			out = append(out, '\n')
		}
	}
	t.spare = out
	copy(text[end-len(out):], out)
	return end - len(out)
}

// spacerAt returns what parts the letters of the spaced word at text[i].
func (t *Tokenizer) spacerAt(text []byte, i int) (spacer byte, ok bool) {
	for n := range minSpaced {
		r, size := decodeRune(text[i:])
		if n == 0 {
			spacer = text[i+size]
		}
		if strings.IndexByte(spacers, spacer) < 0 || !t.isAlphabetic(r) || !t.standsAlone(text, i, spacer) ||
			n < minSpaced-1 && text[i+size] != spacer {
			return 0, false
		}
		i += size + 1
	}
	return spacer, true
}

// standsAlone reports whether the character at text[i] may go on a spaced word.
func (t *Tokenizer) standsAlone(text []byte, i int, spacer byte) bool {
	r, size := decodeRune(text[i:])
	next, _ := decodeRune(text[i+size:])
	isLetter := t.runeInfo(r).class == letter || t.isAlphabetic(r)
	switch t.runeInfo(next).class {
	case space:
		return isLetter || spacer == ' '
	case punctuation:
		return isLetter && (spacer != ' ' || strings.ContainsRune(",.!?:;", next) && text[i+size+1] <= ' ')
	}
	return false
}

// isAlphabetic reports whether r is a letter of a script with capitals. In the
// others, a character on its own is often a word.
func (t *Tokenizer) isAlphabetic(r rune) bool {
	if r < utf8.RuneSelf {
		return byte(r)|0x20-'a' < 26
	}
	return t.runeInfo(r).alphabetic
}

// skipSpaces returns the offset of the first character from text[i] on that is
// not white space.
func (t *Tokenizer) skipSpaces(text []byte, i int) int {
	for {
		r, size := decodeRune(text[i:])
		if t.runeInfo(r).class != space {
			return i
		}
		i += size
	}
}
