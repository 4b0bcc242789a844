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
	if _, size := decodeRune(text[start:]); text[start+size] < '0' && !t.settings.Textbook {
		if closed := t.closeUp(text, start); closed > start {
			return closed // to be scanned from there
		}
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
	ignorable // not drawn, or not read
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
	plain   rune // see plainRune
	bare    rune // that, and without its accents if it is a Latin letter
	twin    rune // the letter that looks the same in the other script, or 0
	class   runeClass
	script  script
	stable  bool // normalisation leaves it alone, whatever precedes it

	alphabetic bool // it is a letter of a script with capitals, or a form of one
}

// A runeCache saves the searches of Unicode's tables, at no cost to start-up.
type runeCache struct {
	entries [1 << 11]runeInfo
	buf     [utf8.UTFMax]byte
}

// runeInfo returns a character's entry, which is valid until the next call.
func (t *Tokenizer) runeInfo(r rune) *runeInfo {
	if t.runes == nil {
		t.runes = new(runeCache)
	}
	return t.runes.of(r)
}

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
		*info = runeInfo{r: r, fold: r, plain: r, bare: r, class: ideograph, stable: true}
		return
	case r >= 0xac00 && r <= 0xd7a3:
		*info = runeInfo{r: r, fold: r, plain: r, bare: r, class: letter, stable: true}
		return
	}
	b := utf8.AppendRune(c.buf[:0], r)
	*info = runeInfo{
		r: r, plain: plainRune(r), class: classOf(r),
		fold:   unicode.ToLower(unicode.ToUpper(r)),
		stable: norm.NFKC.Properties(b).BoundaryBefore() && norm.NFKC.QuickSpan(b) == len(b),
	}
	info.bare = info.plain
	if info.class == letter || info.plain != r {
		info.script, info.twin = scriptOf(info.plain)
	}
	form := norm.NFKD.Properties(b).Decomposition()
	info.alphabetic = info.script != undecided || len(form) == 1 && unicode.IsLetter(rune(form[0]))
	if d := norm.NFD.Properties(b).Decomposition(); len(d) > 0 && d[0] < utf8.RuneSelf && info.class == letter {
		info.bare = rune(d[0])
	}
}

// blankClass returns space or ignorable if r is such, and otherwise letter.
func blankClass(r rune) runeClass {
	const blankBraille, tatweel = '\u2800', '\u0640' // the second only stretches an Arabic word
	switch {
	case r >= 0x370 && r < 0x600 || r >= 0x3400 && r < 0xd800: // from Greek to Hebrew, and Han and Hangul
		return letter
	case r <= ' ' || unicode.IsSpace(r) || r == blankBraille:
		return space
	case r == tatweel || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return ignorable
	}
	return letter
}

func classOf(r rune) runeClass {
	if class := blankClass(r); class != letter {
		return class
	}
	switch {
	case r < utf8.RuneSelf:
		return textbookClass(r)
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
