package eval

import (
	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/french"
	"github.com/kljensen/snowball/hungarian"
	"github.com/kljensen/snowball/norwegian"
	"github.com/kljensen/snowball/russian"
	"github.com/kljensen/snowball/spanish"
	"github.com/kljensen/snowball/swedish"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/tokenize"
)

const (
	guessFrom = 100 // documents

	// minStopWords is the share of words that must be a language's commonest.
	// Prose has about four times this, and mail with its headers less.
	minStopWords = 0.1
)

// languageOf looks at the first documents for a language that has a stemmer. A
// wrong guess only costs time, since stemming has to win on evidence.
func languageOf(docs []corpus.Document, kind tokenize.Kind) (language string) {
	t, err := tokenize.New(tokenize.Settings{Kind: kind, Textbook: true})
	if err != nil {
		return ""
	}
	words, total := map[string]int{}, 0
	for _, doc := range docs[:min(len(docs), guessFrom)] {
		features, names, _ := t.Describe(tokenize.Document{Data: opening(doc)}) // bytes in memory cannot fail
		for _, f := range features[tokenize.Body] {
			words[names[f]]++
			total++
		}
	}
	most := int(minStopWords * float64(total))
	for _, stemmer := range []struct {
		language   string
		isStopWord func(string) bool
	}{
		{"english", english.IsStopWord}, {"french", french.IsStopWord}, {"hungarian", hungarian.IsStopWord},
		{"norwegian", norwegian.IsStopWord}, {"russian", russian.IsStopWord}, {"spanish", spanish.IsStopWord},
		{"swedish", swedish.IsStopWord},
	} {
		found := 0
		for word, n := range words {
			if stemmer.isStopWord(word) {
				found += n
			}
		}
		if found > most {
			language, most = stemmer.language, found
		}
	}
	return language
}
