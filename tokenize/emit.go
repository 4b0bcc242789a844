package tokenize

import (
	"encoding/binary"
	"strconv"
	"unicode/utf8"
)

// prefixRunes is the length of a prefix, which stands in for a stem in every
// language that inflects at the end.
const prefixRunes = 5

// A style says where the features of a stretch of text go.
type style struct {
	zone  Zone
	key   uint64 // their namespace
	label []byte // its name
	context
}

// A context is what the words so far mean for the next.
type context struct {
	// phrases is how many more words also yield pairs, prefixes, the lengths
	// of numbers and the punctuation between them.
	phrases  int
	previous uint64 // the last word's hash, or 0

	gramsLeft  int // how many more words also yield grams
	gramsFound int
}

// word adds the features of a word whose folded form has the hash h. The word
// must be folded too, unless it is ASCII and neither stemmed nor described.
func (t *Tokenizer) word(h uint64, word []byte) {
	if len(word) > maxWord && !t.settings.Textbook && utf8.RuneCount(word) > maxWord {
		t.encoded()
		return
	}
	if t.phrases > 0 {
		t.prefix(word)
		if word[0]-'0' < 10 {
			t.number(word)
		}
	}
	if t.gramsLeft > 0 {
		t.addGrams(word)
	}
	if t.stems.language != "" {
		h, word = t.stems.of(h, word)
	}
	t.token(h, word, false)
}

// token adds a word, and its pair with the one before if phrases are wanted or
// it is joined to that one.
func (t *Tokenizer) token(h uint64, text []byte, joined bool) {
	t.emit(h, wordKey, "", text, "")
	if (t.phrases > 0 || joined) && t.previous != 0 {
		t.emit(join(t.previous, h), pairKey, t.previousText, text, "")
	}
	t.previous, t.phrases = h, max(0, t.phrases-1)
	if t.names != nil {
		t.previousText = string(text) + " "
	}
}

func (t *Tokenizer) prefix(word []byte) {
	if len(word) <= prefixRunes {
		return
	}
	x := uint64(binary.LittleEndian.Uint32(word)) | uint64(word[4])<<32
	if x&highs == 0 {
		t.emit(mix(x|cases>>24), prefixKey, "", word[:prefixRunes], "…")
		return
	}
	n := 0
	for range prefixRunes {
		_, size := utf8.DecodeRune(word[n:])
		n += size
	}
	if n < len(word) {
		t.emit(hash(word[:n]), prefixKey, "", word[:n], "…")
	}
}

// number adds how many digits a word starts with, which tells a telephone
// number from a year or a price.
func (t *Tokenizer) number(word []byte) {
	n := 0
	for n < len(word) && word[n]-'0' < 10 {
		n++
	}
	more, suffix := 0, "-digit number"
	if n < len(word) {
		more, suffix = 1, "-digit number and letters"
	}
	t.emit(uint64(2*n+more), shapeKey, strconv.Itoa(n), nil, suffix)
}

// chunk adds a chunk as it is written, such as "FREE!!!" or an address.
func (t *Tokenizer) chunk(text []byte) {
	if len(text) <= maxChunk {
		t.emit(hash(text), chunkKey, `"`, text, `"`)
	}
}

func (t *Tokenizer) encoded() { t.emit(0, factKey, "(encoded data)", nil, "") }

// emit adds a feature in the current style. The rest of the arguments describe it.
func (t *Tokenizer) emit(h, key uint64, before string, text []byte, after string) {
	t.out = append(t.out, feature(h, t.key^key, t.zone))
	if t.names != nil {
		t.describeLast(before, text, after)
	}
}

func (t *Tokenizer) describeLast(before string, text []byte, after string) {
	if len(t.label) > 0 {
		before = readable(t.label) + ": " + before
	}
	t.describe(t.out[len(t.out)-1], before+string(text)+after)
}
