package corpus_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/chaff/chaff/corpus"
)

func TestEachKeepsOrderAndStopsAtAnError(t *testing.T) {
	stop, filler := errors.New("stop"), make([]byte, 5000)
	for _, c := range []struct{ docs, failAt, wantUsed int }{{0, -1, 0}, {1, -1, 1}, {5000, -1, 5000}, {1 << 30, 700, 701}} {
		docs := func(yield func(corpus.Document, error) bool) {
			for i := range c.docs {
				doc := corpus.Document{Source: strconv.Itoa(i)}
				doc.Data = filler[:i%len(filler)]
				if !yield(doc, nil) {
					return
				}
			}
		}
		used := 0
		err := corpus.Each(docs, func(doc corpus.Document) (int, error) {
			return strconv.Atoi(doc.Source)
		}, func(doc corpus.Document, i int) error {
			if i != used || doc.Source != strconv.Itoa(i) {
				t.Fatalf("result %d is %d, for document %s", used, i, doc.Source)
			}
			used++
			if i == c.failAt {
				return stop
			}
			return nil
		})
		if used != c.wantUsed || errors.Is(err, stop) != (c.failAt >= 0) {
			t.Errorf("%+v: used %d, error %v", c, used, err)
		}
	}
}
