package tokenize

import (
	"encoding/binary"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/chaff/chaff/internal/mail"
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
	gramsFound int // a chunk that is read again leaves any others behind
}

// asciiWord adds the features of a word in the padded text, whose lower case has
// the hash h. The usual word of a phrase gets those that Tokenizer.word would give
// it, but in one step and with no branch on its size.
func (t *Tokenizer) asciiWord(h uint64, word []byte) {
	if !t.bare || t.phrases == 0 || t.previous == 0 || len(word) > maxWord || word[0] <= '9' {
		t.folded = mail.AppendLower(t.folded[:0], word)
		t.word(h, t.folded)
		return
	}
	if t.gramsLeft > 0 {
		t.keepGrams(appendASCIIGrams(t.grams[:t.gramsFound], word))
	}
	n := len(t.out)
	t.out = slices.Grow(t.out, 3)
	out, key, zone := t.out[n:n+3], t.key, t.zone
	prefix := (binary.LittleEndian.Uint64(word[:8]) | cases) & (1<<(8*prefixRunes) - 1)
	out[0] = feature(mix(prefix), key^prefixKey, zone)
	prefixes := 0
	if len(word) > prefixRunes {
		prefixes = 1
	}
	out[prefixes] = feature(h, key^wordKey, zone)
	out[prefixes+1] = feature(join(t.previous, h), key^pairKey, zone)
	t.out, t.previous, t.phrases = t.out[:n+prefixes+2], h, t.phrases-1
}

// word adds the features of a folded word whose hash is h.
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
		t.keepGrams(t.appendGrams(t.grams[:t.gramsFound], word))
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
