package classifier_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

// wordy returns texts that make millions of counts, since each has many words of its own.
func wordy() []labelled {
	docs, random := some(100, ham, spam, "news", "a", "b", "c"), rand.New(rand.NewPCG(1, 1))
	for i := range docs {
		for range 600 {
			docs[i].doc.Data = fmt.Appendf(docs[i].doc.Data, " x%x", random.Uint32())
		}
	}
	return docs
}

func TestAPrunedModelStillLearnsMovesAndForgets(t *testing.T) {
	docs := wordy()
	m := trained(classifier.Settings{Kind: classifier.Text}, docs...)
	if !store.Of(m).Snapshot().Pruned {
		t.Fatal("it was not pruned")
	}
	before := scores(m)

	added := message("news", 5000)
	testkit.Must(m.Learn(ham, added))
	testkit.Check(t, m.Check())
	testkit.Must(m.Forget(added))
	wantScores(t, m, before)

	if r := testkit.Must(m.Learn(spam, docs[0].doc)); r.Moved != 1 {
		t.Errorf("got %+v", r)
	}
	testkit.Check(t, m.Check())
	testkit.Must(m.Forget(docs[0].doc))
	train(m, docs[0])
	wantScores(t, m, before)
}

func TestAnExportKeepsTheMostTellingCountsThatFit(t *testing.T) {
	for _, settings := range []classifier.Settings{{}, {Kind: classifier.Text}, {Method: classifier.Textbook}} {
		for _, classes := range [][]string{{"a", "b"}, {"a", "b", "c"}} {
			m := trained(settings, some(100, classes...)...)
			var whole, small bytes.Buffer
			testkit.Check(t, models.Export(&whole, m))
			limit := whole.Len() * 3 / 4
			export, kept, err := m.Export(int64(limit))
			testkit.Check(t, err)
			testkit.Check(t, models.Write(&small, export))
			export = testkit.Must(models.Decode(small.Bytes()))
			if small.Len() > limit || kept <= 0 || kept >= 1 {
				t.Errorf("%+v: kept %v in %d of %d bytes", settings, kept, small.Len(), limit)
			}
			for _, class := range classes {
				if got := testkit.Must(export.Classify(message(class, 1e6))).Label; got != class {
					t.Errorf("%+v: %s is taken for %s", settings, class, got)
				}
			}
			if _, err := export.Learn("a", plain("more")); !errors.Is(err, classifier.ErrReadOnly) {
				t.Errorf("learning gives %v", err)
			}
		}
	}
}
