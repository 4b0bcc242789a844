package tokenize

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// scanRunes finds the features of the chunk at text[start], which is not all
// ASCII, and returns its end. It first undoes disguises, so that a disguised
// chunk has exactly the features of the plain one.
func (t *Tokenizer) scanRunes(text []byte, start int) (end int) {
	if t.runes == nil {
		t.runes = new(runeCache)
	}
	for end = start; text[end] > ' '; {
		end++
	}
	rest := t.undisguise(text[start:end])
	for len(rest) > 0 { // other kinds of space may divide it further
		rest = t.cleanChunk(rest)
	}
	return end
}

// cleanChunk finds the features of the first chunk in b and returns the rest.
func (t *Tokenizer) cleanChunk(b []byte) (rest []byte) {
	b = bytes.TrimLeft(b, ">")
	word, plain, spaced, joined := t.folded[:0], true, true, false
	finish := func() {
		if len(word) > 0 {
			t.word(hash(word), word)
			word = word[:0]
		}
	}
	end := 0
	for end < len(b) {
		r, size := utf8.DecodeRune(b[end:])
		info := t.runes.of(r)
		class, fold := info.class, info.fold
		if t.settings.Textbook {
			class, fold = textbookClass(r), unicode.ToLower(r)
		}
		if class == space {
			rest = b[end+size:]
			break
		}
		switch text := b[end : end+size]; class {
		case letter, mark:
			word, plain = utf8.AppendRune(word, fold), plain && fold == r
		case ideograph:
			finish()
			t.token(hash(text), text, joined)
			spaced = false
		default:
			finish()
			plain = false
			if t.phrases > 0 {
				t.emit(hash(text), wordKey, "", text, "")
			}
		}
		end, joined = end+size, class == ideograph
	}
	finish()
	t.folded = word
	if spaced && !plain && !t.settings.Textbook {
		t.chunk(b[:end])
	}
	return rest
}

type runeClass uint8

const (
	punctuation runeClass = iota
	space
	letter    // or digit
	mark      // a combining mark that spells, such as an Indic vowel
	accent    // a combining mark that decorates
	ideograph // a character of a script that is written without spaces
	ignorable // not drawn
)

func textbookClass(r rune) runeClass {
	if unicode.IsLetter(r) || unicode.IsNumber(r) {
		return letter
	}
	return punctuation
}

// A runeInfo is all that the tokenizer asks about a character.
type runeInfo struct {
	r, fold rune
	bare    rune // a Latin letter without its accents; otherwise r
	twin    rune // the letter that looks the same in the other script, or 0
	class   runeClass
	script  script
	stable  bool // normalisation leaves it alone, whatever precedes it
}

// A runeCache saves the searches of Unicode's tables, at no cost to start-up.
type runeCache struct {
	entries [1 << 11]runeInfo
	buf     [utf8.UTFMax]byte
}

// of returns a character's entry, which is valid until the next call.
func (c *runeCache) of(r rune) *runeInfo {
	info := &c.entries[r&rune(len(c.entries)-1)]
	if info.r != r || r == 0 {
		c.fill(info, r)
	}
	return info
}

func (c *runeCache) fill(info *runeInfo, r rune) {
	// Han and Hangul are too many to cache, and all alike.
	switch {
	case r >= 0x4e00 && r <= 0x9fff:
		*info = runeInfo{r: r, fold: r, bare: r, class: ideograph, stable: true}
		return
	case r >= 0xac00 && r <= 0xd7a3:
		*info = runeInfo{r: r, fold: r, bare: r, class: letter, stable: true}
		return
	}
	b := utf8.AppendRune(c.buf[:0], r)
	*info = runeInfo{
		r: r, bare: r, class: classOf(r),
		fold:   unicode.ToLower(unicode.ToUpper(r)),
		stable: norm.NFKC.Properties(b).BoundaryBefore() && norm.NFKC.QuickSpan(b) == len(b),
	}
	if info.class == letter {
		info.script, info.twin = scriptOf(r)
	}
	if d := norm.NFD.Properties(b).Decomposition(); len(d) > 0 && d[0] < utf8.RuneSelf && info.class == letter {
		info.bare = rune(d[0])
	}
}

func classOf(r rune) runeClass {
	switch {
	case r <= ' ' || unicode.IsSpace(r) || r == '\u2800': // blank Braille
		return space
	case r < utf8.RuneSelf:
		return textbookClass(r)
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return ignorable
	case unicode.IsMark(r) && (r < 0x370 || r >= 0x483 && r <= 0x489 || unicode.Is(unicode.Inherited, r) && (r < 0x3099 || r > 0x309a)):
		return accent
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return ideograph
	case unicode.IsMark(r):
		return mark
	}
	return textbookClass(r)
}

// decodeRune reads UTF-8, and any other byte as Latin-1.
func decodeRune(b []byte) (r rune, size int) {
	r, size = utf8.DecodeRune(b)
	if size == 1 {
		r = rune(b[0])
	}
	return r, size
}

// readable returns b as valid UTF-8.
func readable(b []byte) string {
	var s strings.Builder
	for len(b) > 0 {
		r, size := decodeRune(b)
		s.WriteRune(r)
		b = b[size:]
	}
	return s.String()
}
