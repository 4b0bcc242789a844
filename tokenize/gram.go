package tokenize

import "slices"

// A gram is a run of characters in a word, which has a space at each end for this.
// Grams relate the forms, compounds and misspellings of a word in any language.
// Only texts have them, in the zone where mail has its header.
const (
	gramRunes = 4  // other lengths beside it gained under 0.1 points
	gramWords = 40 // from a text's start; a longer text has enough whole words
)

// keepGrams takes the grams so far, to which those of a word have been appended.
func (t *Tokenizer) keepGrams(grams []Feature) {
	t.grams, t.gramsFound, t.gramsLeft = grams, len(grams), t.gramsLeft-1
}

// appendASCIIGrams rolls a word through four bytes. A space has only the bit
// that makes a letter lower case.
func appendASCIIGrams(grams []Feature, word []byte) []Feature {
	if len(word) < gramRunes-2 {
		return grams
	}
	gram := ' '<<8 | uint32(word[0])<<16 | uint32(word[1])<<24
	for _, c := range word[2:] {
		gram = gram>>8 | uint32(c)<<24
		grams = append(grams, feature(mix(uint64(gram|cases>>32)), gramKey, Header))
	}
	return append(grams, feature(mix(uint64(gram>>8|cases>>32)), gramKey, Header))
}

// appendGrams appends those of any folded word.
func (t *Tokenizer) appendGrams(grams []Feature, word []byte) []Feature {
	t.spaced = append(append(append(slices.Grow(t.spaced[:0], len(word)+blockRoom), ' '), word...), ' ')
	text, start, end := t.spaced, 0, 0
	for n := 1; end < len(text); n++ {
		end += runeSize(text[end])
		if n < gramRunes {
			continue
		}
		f := feature(hashIn((*[blockRoom]byte)(text[start:start+blockRoom]), 0, end-start, 0), gramKey, Header)
		grams = append(grams, f)
		if t.names != nil {
			t.describe(f, "["+string(text[start:end])+"]")
		}
		start += runeSize(text[start])
	}
	return grams
}
