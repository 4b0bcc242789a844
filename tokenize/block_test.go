package tokenize

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/chaff/chaff/internal/testkit"
)

// A reading with names takes no shortcut, and so is the oracle for them all.
func TestShortcutsChangeNoFeature(t *testing.T) {
	pieces := []string{
		" ", " ", " ", "\n", "\n>", ">", ".", "-", "/", "a", "B", "7", "word", "Longer", "abcdefghijklmnopq", "f r e e", "é", "мир", "中",
		"https://www.google.com/url?q=http://example.org/",
	}
	for _, s := range []Settings{text, mailSettings} {
		tokenizer := testkit.Must(New(s))
		rapid.Check(t, func(t *rapid.T) {
			opening := strings.Repeat("go ", rapid.IntRange(0, 2*mailPhrases).Draw(t, "opening"))
			body := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 30, 200).Draw(t, "pieces"), "")
			doc := Document{Data: []byte("Subject: s\n\n" + opening + body)}
			want, _, err := testkit.Must(New(s)).Describe(doc)
			got := testkit.Must(tokenizer.Features(doc))
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%q gives %x, but with names %x (%v)", doc.Data, got, want, err)
			}
		})
	}
}

func TestFeatureSetOutlastsItsRounds(t *testing.T) {
	var s featureSet
	s.reset(2)
	s.copyNew(make([]Feature, 1), []Feature{5})
	s.round = 1<<64 - oneRound
	for range 3 {
		s.reset(3)
		if features := []Feature{0, 5, 0}; s.copyNew(features, features) != 2 {
			t.Fatalf("round %x keeps %v", s.round, features)
		}
	}
}
