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
// is folded too, or else is ASCII as written in the padded text, and is neither
// stemmed nor described.
func (t *Tokenizer) word(h uint64, word []byte, asWritten bool) {
	if len(word) > maxWord && !t.settings.Textbook && utf8.RuneCount(word) > maxWord {
		t.encoded()
		return
	}
	if t.phrases > 0 {
		// Whether a word has a prefix cannot be predicted, so in ASCII it gets one that is then taken back.
		if asWritten {
			t.emit(mix((binary.LittleEndian.Uint64(word[:8])|cases)&(1<<(8*prefixRunes)-1)), prefixKey)
			t.out = t.out[:len(t.out)+(len(word)-prefixRunes-1)>>63]
		} else {
			t.prefix(word)
		}
		if word[0]-'0' < 10 {
			t.number(word)
		}
	}
	if t.gramsLeft > 0 {
		t.addGrams(word, asWritten)
	}
	if t.stems.language != "" {
		h, word = t.stems.of(h, word)
	}
	t.token(h, word, false)
}

// token adds a word, and its pair with the one before if phrases are wanted or
// it is joined to that one.
func (t *Tokenizer) token(h uint64, text []byte, joined bool) {
	t.emit(h, wordKey)
	paired := (t.phrases > 0 || joined) && t.previous != 0
	if paired {
		t.emit(join(t.previous, h), pairKey)
	}
	if t.names != nil {
		t.describeToken(h, text, paired)
	}
	t.previous, t.phrases = h, max(0, t.phrases-1)
}

func (t *Tokenizer) describeToken(h uint64, text []byte, paired bool) {
	t.describeAs(feature(h, t.key^wordKey, t.zone), "", text, "")
	if paired {
		t.describeLast(t.previousText, text, "")
	}
	t.previousText = string(text) + " "
}

// prefix adds the start of a word that is longer than that.
func (t *Tokenizer) prefix(word []byte) {
	n := 0
	for left := prefixRunes; left > 0 && n < len(word); left-- {
		n += runeSize(word[n])
	}
	if n < len(word) {
		t.emit(hash(word[:n]), prefixKey)
		t.describeLast("", word[:n], "…")
	}
}

// punctuation adds a mark between words, which only phrases have.
func (t *Tokenizer) punctuation(mark []byte) {
	t.emit(hash(mark), wordKey)
	t.describeLast("", mark, "")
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
	t.emit(uint64(2*n+more), shapeKey)
	t.describeLast(strconv.Itoa(n), nil, suffix)
}

// chunk adds a chunk as it is written, such as "FREE!!!" or an address.
func (t *Tokenizer) chunk(text []byte) {
	if len(text) <= maxChunk {
		t.emit(hash(text), chunkKey)
		t.describeLast(`"`, text, `"`)
	}
}

func (t *Tokenizer) encoded() {
	t.emit(0, factKey)
	t.describeLast("(encoded data)", nil, "")
}

// emit adds a feature in the current style.
func (t *Tokenizer) emit(h, key uint64) { t.out = append(t.out, feature(h, t.key^key, t.zone)) }

// describeLast names the feature that was emitted last, if names are wanted.
func (t *Tokenizer) describeLast(before string, text []byte, after string) {
	if t.names != nil {
		t.describeAs(t.out[len(t.out)-1], before, text, after)
	}
}

func (t *Tokenizer) describeAs(f Feature, before string, text []byte, after string) {
	if len(t.label) > 0 {
		before = readable(t.label) + ": " + before
	}
	t.describe(f, before+string(text)+after)
}
