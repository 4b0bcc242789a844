package eval

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

func asText() classifier.Settings { return classifier.Settings{Kind: tokenize.Text} }

func labelled(label, text string) corpus.Document {
	return corpus.Document{Label: label, Document: tokenize.Document{Data: []byte(text)}}
}

// table makes the rows of a table, with the classes in turn. Each word is one of
// its class's own with the probability clarity, and otherwise any class's.
func table(n int, clarity float64, classes ...string) (docs []corpus.Document) {
	random := seeded(uint64(n))
	for i := range n {
		var words []string
		for range 12 {
			class := i % len(classes)
			if random.Float64() > clarity {
				class = random.IntN(len(classes))
			}
			words = append(words, fmt.Sprintf("%c%cw%c", 'a'+class%26, 'a'+class/26, 'a'+random.IntN(26)))
		}
		doc := labelled(classes[i%len(classes)], strings.Join(words, " "))
		doc.Source, doc.Ordered = fmt.Sprint("table:", i+1), true
		docs = append(docs, doc)
	}
	return docs
}

func each(docs []corpus.Document) iter.Seq2[corpus.Document, error] {
	return func(yield func(corpus.Document, error) bool) {
		for _, doc := range docs {
			if !yield(doc, nil) {
				return
			}
		}
	}
}

func textSet(docs []corpus.Document) *Set { return testkit.Must(Read(each(docs), asText())) }

func near[T ~float64](t *testing.T, what string, got T, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, float64(got), want)
	}
}
