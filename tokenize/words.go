package tokenize

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// Text is read as chunks, which white space separates, and a chunk as words,
// which are runs of letters and digits. This file reads ASCII, eight bytes at
// a time, hashing each word while it looks for the word's end. A chunk that
// turns out to hold any other byte is read again by runes.go.

const (
	maxWord     = 40 // bytes; all longer ASCII words are one feature
	maxChunk    = 64 // a longer chunk is a feature only through its words
	prefixRunes = 5
)

// A style says which features a stretch of text yields, and where they go.
type style struct {
	zone    Zone
	key     uint64 // namespace
	label   []byte // the namespace's name
	chunks  bool   // chunks as written, where they are not just a word
	phrases bool   // pairs of words, punctuation and prefixes
}

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
	cases = 0x20 * ones // set in lower-case letters, and in digits
)

// notAlphanumeric sets the high bit of each byte of x that is no ASCII letter
// or digit. Adding 0x80-c to a seven-bit byte carries if the byte is at least c.
func notAlphanumeric(x uint64) uint64 {
	low := x &^ highs
	folded := low | cases
	letter := (folded + (0x80-'a')*ones) &^ (folded + (0x7f-'z')*ones)
	digit := (low + (0x80-'0')*ones) &^ (low + (0x7f-'9')*ones)
	return (^(letter | digit) | x) & highs
}

// scan finds the features of text.
func (t *Tokenizer) scan(text []byte, s style) {
	if t.settings.Textbook {
		s = style{}
	}
	t.style, t.previous.hash, t.previous.ideograph = s, 0, false
	end := len(text)
	t.padded = append(append(t.padded[:0], text...), " .       "...) // ends every loop below
	text = t.padded
	// Where a word yields only itself, the loop appends it unaided.
	simple := !s.phrases && t.stems.language == "" && t.names == nil
	found := t.found[s.zone]

	for i := 0; ; {
		// Quoting marks count as space, which also undoes an mbox's ">From".
		for text[i] <= ' ' || text[i] == '>' {
			i++
		}
		if i >= end {
			break
		}
		chunk, mark, previous := i, len(found), t.previous.hash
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
				t.found[s.zone], t.previous.hash = found[:mark], previous
				i = t.scanRunes(text, chunk)
				found, unusual = t.found[s.zone], 0
				break
			}
			if simple && i-word <= maxWord {
				if i > word {
					found = append(found, feature(h, s.key, s.zone))
				}
			} else {
				t.found[s.zone] = found
				t.asciiWord(h, text[word:i], next)
				found = t.found[s.zone]
			}
			if next <= ' ' {
				break
			}
			unusual, i = 1, i+1
		}
		switch {
		case unusual == 0:
		case i-chunk > maxWord && !t.settings.Textbook && isEncoded(text[chunk:i]):
			t.found[s.zone] = found[:mark]
			t.add(s.zone, factKey^s.key, 0, "encoded data")
			found = t.found[s.zone]
		case s.chunks && i-chunk <= maxChunk:
			f := feature(hash(text[chunk:i]), s.key^chunkKey, s.zone)
			if found = append(found, f); t.names != nil {
				t.describe(f, t.labelled(`"`+string(text[chunk:i])+`"`))
			}
		}
	}
	t.found[s.zone] = found
}

// asciiWord adds a word, which may be empty, and the byte that ended it.
func (t *Tokenizer) asciiWord(h uint64, word []byte, next byte) {
	switch {
	case len(word) > maxWord && !t.settings.Textbook:
		t.add(t.style.zone, factKey^t.style.key, 0, "encoded data")
	case len(word) > 0:
		t.folded = append(t.folded[:0], word...)
		for i := range t.folded {
			t.folded[i] |= 0x20
		}
		t.word(h, t.folded)
	}
	if next > ' ' {
		t.punctuation([]byte{next})
	}
}

// word adds the features of a folded word, whose hash is h.
func (t *Tokenizer) word(h uint64, word []byte) {
	if t.style.phrases && len(word) > prefixRunes {
		n := 0
		for range int(X("prefix", prefixRunes)) {
			_, size := utf8.DecodeRune(word[n:])
			n += size
		}
		if n < len(word) || X("prefall", 0) > 0 {
			t.emit(hash(word[:n]), prefixKey, word[:n], "…")
		}
	}
	if t.stems.language != "" {
		h, word = t.stems.of(h, word)
	}
	t.token(h, word, t.style.phrases)
}

func (t *Tokenizer) punctuation(mark []byte) {
	if t.style.phrases {
		if X("ppair", 1) > 0 {
			t.token(hash(mark), mark, true)
		} else {
			t.emit(hash(mark), wordKey, mark, "")
		}
	}
}

// token adds a word or mark and, if asked, its pair with the one before.
func (t *Tokenizer) token(h uint64, text []byte, pair bool) {
	t.emit(h, wordKey, text, "")
	if pair && t.previous.hash != 0 && X("pairs", 1) > 0 {
		f := feature(join(t.previous.hash, h), t.style.key^pairKey, t.style.zone)
		if t.found[t.style.zone] = append(t.found[t.style.zone], f); t.names != nil {
			t.describe(f, t.labelled(t.previous.text+" "+string(text)))
		}
	}
	if t.previous.hash = h; t.names != nil {
		t.previous.text = string(text)
	}
}

func (t *Tokenizer) emit(h, key uint64, text []byte, suffix string) {
	f := feature(h, t.style.key^key, t.style.zone)
	if t.found[t.style.zone] = append(t.found[t.style.zone], f); t.names != nil {
		t.describe(f, t.labelled(string(text)+suffix))
	}
}

func (t *Tokenizer) labelled(text string) string {
	if len(t.style.label) == 0 {
		return text
	}
	return readable(t.style.label) + ": " + text
}

// isEncoded reports whether a long chunk is a line of base64, as in a PGP
// block, or of uuencoding. Such lines would flood a model with one-off words.
func isEncoded(chunk []byte) bool {
	if len(chunk) == 61 && chunk[0] == 'M' && bytes.IndexFunc(chunk, func(r rune) bool { return r >= 'a' }) < 0 {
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
