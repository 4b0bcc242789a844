package tokenize

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// scanRunes finds the features of the chunk at text[start], which is not all
// ASCII, and returns its end. It first undoes disguises, so that a disguised
// chunk has exactly the features of the plain one.
func (t *Tokenizer) scanRunes(text []byte, start int) (end int) {
	if _, size := decodeRune(text[start:]); text[start+size] < '0' && !t.settings.Textbook {
		if closed := t.closeUp(text, start); closed > start {
			return closed // to be scanned from there
		}
	}
	rest, size, isWord := t.undisguise(text[start:])
	if isWord { // as most are, which spares them a second pass
		t.word(hash(rest), rest)
		return start + size
	}
	for len(rest) > 0 { // other kinds of space may divide it further
		rest = t.cleanChunk(rest)
	}
	return start + size
}

// cleanChunk finds the features of the first chunk in b and returns the rest.
func (t *Tokenizer) cleanChunk(b []byte) (rest []byte) {
	for len(b) > 0 && b[0] == '>' {
		b = b[1:]
	}
	word, plain, spaced, joined := t.folded[:0], true, true, false
	end := 0
	for end < len(b) {
		info, size := t.runes.at(b, end)
		class := info.class
		if class == letter || class == mark {
			word, plain = info.fold.appendTo(word), plain && info.quirks&unfolded == 0
			end, joined = end+size, false
			continue
		}
		if class == space {
			rest = b[end+size:]
			break
		}
		if len(word) > 0 {
			t.word(hash(word), word)
			word = word[:0]
		}
		text := b[end : end+size]
		if class == ideograph {
			t.token(hash(text), text, joined)
			spaced = false
		} else {
			plain = false
			if t.phrases > 0 {
				t.punctuation(text)
			}
		}
		end, joined = end+size, class == ideograph
	}
	if len(word) > 0 {
		t.word(hash(word), word)
	}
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
	r        rune
	twin     rune    // the letter that looks the same in the other script, or 0
	spelling encoded // of the character that stands for it
	fold     encoded // of its lower case
	class    runeClass
	script   script
	quirks   quirks

	alphabetic bool // it is a letter of a script with capitals, or a form of one
}

// Quirks are the ways in which a character is not a plain small letter.
type quirks uint8

const (
	unstable quirks = 1 << iota // normalisation may change its spelling
	unfolded
	unlike // it is no letter, or stands for another
)

func (q quirks) when(has bool) quirks {
	if has {
		return q
	}
	return 0
}

// An encoded is a character in UTF-8, which is appended in one store.
type encoded struct {
	bytes [utf8.UTFMax]byte
	size  uint8
}

func encode(r rune) (e encoded) {
	e.size = uint8(utf8.EncodeRune(e.bytes[:], r))
	return e
}

func (e *encoded) appendTo(b []byte) []byte {
	return binary.LittleEndian.AppendUint32(b, binary.LittleEndian.Uint32(e.bytes[:]))[:len(b)+int(e.size)]
}

// A runeCache saves the searches of Unicode's tables, at no cost to start-up.
type runeCache struct {
	entries           [1 << 11]runeInfo
	alike             runeInfo // of the latest Han or Hangul, which are too many to cache
	textbook, accents bool     // as in Settings and stemmer
	buf               []byte
}

func (t *Tokenizer) runeCache() *runeCache {
	if t.runes == nil {
		t.runes = &runeCache{textbook: t.settings.Textbook, accents: t.stems.accents}
		t.runes.entries[0].r = -1 // or it would pass for that of NUL
	}
	return t.runes
}

// runeInfo returns a character's entry, which is valid until the next call.
func (t *Tokenizer) runeInfo(r rune) *runeInfo { return t.runeCache().of(r) }

func (c *runeCache) of(r rune) *runeInfo {
	info := &c.entries[r&rune(len(c.entries)-1)]
	if info.r != r {
		return c.fill(info, r)
	}
	return info
}

// at is of for the character at b[i], as decodeRune reads it. It spells out the
// usual sizes, since package utf8 takes as long as all else that is done here.
func (c *runeCache) at(b []byte, i int) (info *runeInfo, size int) {
	r := rune(b[i])
	switch {
	case r < utf8.RuneSelf:
		size = 1
	case r >= 0xc2 && r < 0xe0 && i+1 < len(b) && b[i+1]&0xc0 == 0x80:
		r, size = r&0x1f<<6|rune(b[i+1]&0x3f), 2
	case r > 0xe0 && r < 0xed && i+2 < len(b) && b[i+1]&0xc0 == 0x80 && b[i+2]&0xc0 == 0x80:
		r, size = r&0x0f<<12|rune(b[i+1]&0x3f)<<6|rune(b[i+2]&0x3f), 3
	default:
		r, size = decodeRune(b[i:])
	}
	return c.of(r), size
}

func (c *runeCache) fill(info *runeInfo, r rune) *runeInfo {
	han, hangul := r >= 0x4e00 && r <= 0x9fff, r >= 0xac00 && r <= 0xd7a3
	if !han && !hangul {
		*info = c.describe(r)
		return info
	}
	info = &c.alike
	own := [...]byte{0xe0 | byte(r>>12), 0x80 | byte(r>>6)&0x3f, 0x80 | byte(r)&0x3f, 0}
	info.spelling, info.fold, info.quirks, info.class = encoded{own, 3}, encoded{own, 3}, 0, letter
	if han && !c.textbook {
		info.quirks, info.class = unlike, ideograph
	}
	return info
}

func (c *runeCache) describe(r rune) runeInfo {
	if c.textbook {
		return runeInfo{r: r, spelling: encode(r), fold: encode(unicode.ToLower(r)), class: textbookClass(r), quirks: unfolded}
	}
	c.buf = utf8.AppendRune(c.buf[:0], r)
	b, spelling, fold := c.buf, plainRune(r), unicode.ToLower(unicode.ToUpper(r))
	info := runeInfo{r: r, fold: encode(fold), class: classOf(r)}
	stable := info.class != accent && norm.NFKC.Properties(b).BoundaryBefore() && norm.NFKC.QuickSpan(b) == len(b)
	if info.class == letter || spelling != r {
		info.script, info.twin = scriptOf(spelling)
	}
	form := norm.NFKD.Properties(b).Decomposition()
	info.alphabetic = info.script != undecided || len(form) == 1 && unicode.IsLetter(rune(form[0]))
	// An accent on a Latin letter is dropped, since a stray one cannot be told
	// from a real one, unless a stemmer needs it.
	if d := norm.NFD.Properties(b).Decomposition(); len(d) > 0 && d[0] < utf8.RuneSelf && info.class == letter && !c.accents {
		spelling = rune(d[0])
	}
	// Chinese is full of wide forms of ASCII's marks, and HTML of spaces that do
	// not break. These need no pass of normalisation.
	if len(form) == 1 && !info.alphabetic && spelling == r {
		spelling, stable = rune(form[0]), true
	}
	info.spelling = encode(spelling)
	info.quirks = unstable.when(!stable) | unfolded.when(fold != r) | unlike.when(spelling != r || info.class != letter)
	return info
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

// runeSize returns the size of the character in valid UTF-8 that starts with c.
func runeSize(c byte) int { return int(uint64(0x4322_1111_1111_1111) >> (c >> 4 * 4 & 63) & 7) }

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
