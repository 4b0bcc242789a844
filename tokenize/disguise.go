package tokenize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// undisguise returns the chunk that starts text as valid UTF-8 in the form that a
// person reads it in: without characters that are not drawn, in compatibility form
// (NFKC), without stray marks, and with each word in one script. It also
// reports whether that is known to be just one folded word.
func (t *Tokenizer) undisguise(text []byte) (clean []byte, end int, isWord bool) {
	runes, clean := t.runeCache(), t.clean[:0]
	var quirks quirks
	var scripts script
	for text[end] > ' ' {
		info, size := runes.at(text, end)
		if info.class != ignorable {
			clean, quirks, scripts = info.spelling.appendTo(clean), quirks|info.quirks, scripts|info.script
		}
		end += size
	}
	if quirks&unstable != 0 {
		t.spare = norm.NFKC.Append(t.spare[:0], clean...)
		clean = clean[:0]
		for _, r := range string(t.spare) {
			if info := runes.of(r); info.class != accent {
				clean, scripts = info.spelling.appendTo(clean), scripts|info.script
			}
		}
	}
	t.clean = clean
	switch {
	case scripts&(foreign|foreignTwin) == 0:
	case scripts&(latin|latinTwin) == 0 && scripts&foreign != 0:
		t.lastScript = foreign
	case scripts&(latin|latinTwin) != 0 || t.lastScript == latin:
		return t.unmix(clean), end, false
	}
	return clean, end, quirks == 0 && len(clean) > 0
}

// A script is a set of the kinds of letter that a word holds. A twin is a
// letter that has a look-alike on the other side.
type script uint8

const (
	undecided script = 0
	latin     script = 1 << iota
	latinTwin
	foreign // Cyrillic, Greek, Armenian or Coptic
	foreignTwin
)

// Look-alikes, each above its twin. Cyrillic comes first, so that it is what
// a Latin letter is turned into.
const (
	foreignTwins = "аеорсухіјѕкԁһԛԝӏАВЕКМНОРСТХУІЈЅԚԜ" + "αειονρκυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧ" + "ғүѵԍҮԌηγωτϳ" + "օսոհզցՕՍՏԼ" + "ⲟⲣⲥⲓⲭ"
	latinTwins   = "aeopcyxijskdhqwlABEKMHOPCTXYIJSQW" + "aeiovpkuxABEZHIKMNOPTYX" + "fyvgYGnywtj" + "ounhqgOUSL" + "opcix"

	// Of those, the Latin letters that people type into Cyrillic words.
	typedTwins = "aeopcyxikABEKMHOPCTXI"
)

func scriptOf(r rune) (s script, twin rune) {
	switch {
	case unicode.Is(unicode.Latin, r):
		if strings.ContainsRune(typedTwins, r) {
			return latinTwin, []rune(foreignTwins)[strings.IndexRune(latinTwins, r)]
		}
		return latin, 0
	case unicode.In(r, unicode.Cyrillic, unicode.Greek, unicode.Armenian, unicode.Coptic):
		if before, _, ok := strings.Cut(foreignTwins, string(r)); ok {
			return foreignTwin, rune(latinTwins[utf8.RuneCountInString(before)])
		}
		return foreign, 0
	}
	return undecided, 0
}

// unmix rewrites each word of chunk in the script that its unmistakable
// letters belong to. A word made only of twins follows the text before it, so
// that the Russian "сор" stays Russian.
func (t *Tokenizer) unmix(chunk []byte) []byte {
	out := t.spare[:0]
	for len(chunk) > 0 {
		var scripts script
		end := 0
		for end < len(chunk) {
			r, size := utf8.DecodeRune(chunk[end:])
			info := t.runes.of(r)
			end += size
			if info.class != letter {
				break
			}
			scripts |= info.script
		}
		var replace script
		switch {
		case scripts&latin != 0 && scripts&foreign != 0:
		case scripts&foreign != 0:
			replace, t.lastScript = latinTwin, foreign
		case scripts&foreignTwin == 0:
		case scripts&latin != 0 || scripts&latinTwin != 0 && t.lastScript != foreign:
			replace, t.lastScript = foreignTwin, latin
		case t.lastScript == latin:
			replace = foreignTwin
		case t.lastScript == foreign:
			replace = latinTwin
		}
		for _, r := range string(chunk[:end]) {
			if info := t.runes.of(r); info.script&replace != 0 {
				r = info.twin
			}
			out = utf8.AppendRune(out, r)
		}
		chunk = chunk[end:]
	}
	t.spare = out
	return out
}
