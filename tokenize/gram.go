package tokenize

import (
	"unicode/utf8"

	"github.com/chaff/chaff/internal/mail"
)

// A gram is a run of characters in a word, which has a space at each end for this.
// Grams relate the forms, compounds and misspellings of a word in any language.
// Only texts have them, in the zone where mail has its header.
const (
	gramRunes = 4  // other lengths beside it gained under 0.1 points
	gramWords = 40 // from a text's start; a longer text has enough whole words
)

// addGrams adds those of a word, which must be folded unless it is ASCII.
func (t *Tokenizer) addGrams(word []byte) {
	t.spaced = append(mail.AppendLower(append(t.spaced[:0], ' '), word), ' ')
	t.grams = t.grams[:t.gramsFound] // a chunk that is read again leaves none behind
	var starts [gramRunes]int        // of the latest characters
	for end, n := 0, 0; end < len(t.spaced); {
		_, size := utf8.DecodeRune(t.spaced[end:])
		starts[n%gramRunes] = end
		end, n = end+size, n+1
		if n < gramRunes {
			continue
		}
		gram := t.spaced[starts[n%gramRunes]:end]
		f := feature(hash(gram), gramKey, Header)
		t.grams = append(t.grams, f)
		if t.names != nil {
			t.describe(f, "["+string(gram)+"]")
		}
	}
	t.gramsFound, t.gramsLeft = len(t.grams), t.gramsLeft-1
}
