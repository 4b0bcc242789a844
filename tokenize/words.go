package tokenize

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/chaff/chaff/internal/mail/swar"
)

// Text is read as chunks, which white space separates, and a chunk as words,
// which are runs of letters and digits. This file reads ASCII, eight bytes at
// a time, hashing each word while it looks for the word's end. A chunk that
// turns out to hold any other byte is read again by runes.go. Where it can,
// block.go takes the chunks first, many at once.

const (
	maxWord  = 40 // letters; all longer words are one feature
	maxChunk = 64 // bytes; a longer chunk counts only through its words
)

const (
	ones  = swar.Ones
	highs = swar.Highs
	cases = 0x20 * ones // set in lower-case letters, and in digits
)

// padding follows the text that is scanned, and ends every loop over it.
const padding = " .       "

// notAlphanumeric sets the high bit of each byte of x that is no ASCII letter
// or digit. Adding 0x80-c to a seven-bit byte carries if the byte is at least c.
func notAlphanumeric(x uint64) uint64 {
	low := x &^ highs
	folded := low | cases
	letter := (folded + (0x80-'a')*ones) &^ (folded + (0x7f-'z')*ones)
	digit := (low + (0x80-'0')*ones) &^ (low + (0x7f-'9')*ones)
	return (^(letter | digit) | x) & highs
}

// scan finds the features of text. It returns how many of s.phrases are left.
func (t *Tokenizer) scan(text []byte, s style) (phrases int) {
	if t.settings.Textbook {
		s = style{}
	}
	t.style, t.out = s, t.found[s.zone]
	end := len(text)
	t.padded = append(append(slices.Grow(t.padded[:0], end+len(padding)+blockRoom), text...), padding...)
	text = t.padded
	t.bare = t.stems.language == "" && t.names == nil

	unwrapped := 0 // where the last link that was unwrapped ends
	for i := 0; ; {
		if t.bare && !t.settings.Textbook {
			i = t.scanBlocks(text, i)
		}
		// Quoting marks count as space, which also undoes an mbox's ">From".
		for text[i] <= ' ' || text[i] == '>' {
			i++
		}
		if i >= end {
			break
		}
		if maySpace(binary.LittleEndian.Uint64(text[i:])) && !t.settings.Textbook {
			i = t.closeUp(text, i)
		}
		chunk, mark, context := i, len(t.out), t.context
		var unusual uint64 // not 0 if the chunk differs from its one word
		for {
			word := i
			var h uint64
			x := binary.LittleEndian.Uint64(text[i:])
			stop := notAlphanumeric(x)
			for stop == 0 {
				h, unusual, i = mix(h^(x|cases)), unusual|^x&cases, i+8
				x = binary.LittleEndian.Uint64(text[i:])
				stop = notAlphanumeric(x)
			}
			keep := (stop&-stop)>>7 - 1
			h, unusual, i = mix(h^(x|cases)&keep), unusual|^x&cases&keep, i+bits.TrailingZeros64(stop)>>3
			next := text[i]
			if next >= utf8.RuneSelf {
				t.out, t.context = t.out[:mark], context
				i, unusual = t.scanRunes(text, chunk), 0
				break
			}
			switch {
			case i == word:
			case t.bare && t.phrases == 0 && i-word <= maxWord:
				t.emit(h, wordKey)
			default:
				t.asciiWord(h, text[word:i])
			}
			if next <= ' ' {
				break
			}
			if t.phrases > 0 {
				t.punctuation(text[i : i+1])
			}
			unusual, i = 1, i+1
		}
		switch {
		case unusual == 0 || t.settings.Textbook:
		case i-chunk > maxWord && isEncoded(text[chunk:i]):
			t.out, t.context = t.out[:mark], context
			t.encoded()
		case i-chunk > minWrapped && i > unwrapped:
			if saved := t.unwrapChunk(text[chunk:i]); saved > 0 {
				t.out, t.context = t.out[:mark], context
				i, unwrapped = chunk+saved, i
			} else {
				t.chunk(text[chunk:i])
			}
		default:
			t.chunk(text[chunk:i])
		}
	}
	t.found[s.zone] = t.out
	return t.phrases
}

// isEncoded reports whether a long chunk is a line of base64, as in a PGP
// block, or of uuencoding. Such lines would flood a model with one-off words.
func isEncoded(chunk []byte) bool {
	const uuencodedLine = 61
	if len(chunk) == uuencodedLine && chunk[0] == 'M' && !bytes.ContainsFunc(chunk, func(r rune) bool { return r >= 'a' }) {
		return true
	}
	marks := 0
	for _, c := range chunk {
		switch {
		case c == '+' || c == '/' || c == '=':
			marks++
		case notAlphanumeric(uint64(c))&0x80 != 0:
			return false
		}
	}
	return marks <= len(chunk)/8 // words joined by slashes have more
}
