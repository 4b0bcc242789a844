package classifier_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

func sizeOf(m *classifier.Model) int {
	var file bytes.Buffer
	testkit.Must(0, models.Write(&file, m))
	return file.Len()
}

func TestTheCapHoldsAgainstAFloodAndStrongFeaturesStay(t *testing.T) {
	for seed := range uint64(3) {
		flood(t, seed)
	}
}

func flood(t *testing.T, seed uint64) {
	const limit = 1_000_000
	m := trained(classifier.Settings{MaxSize: limit}, some(100, ham, spam)...)
	corrected := message("odd", 1)
	testkit.Must(m.Learn(spam, corrected))

	random := rand.New(rand.NewPCG(seed, 1))
	flood := make([]labelled, 50_000)
	for i := range flood {
		text := []byte("Subject: hello\n\n")
		for range 12 {
			text = fmt.Appendf(text, "w%x ", random.Uint32())
		}
		flood[i] = labelled{[]string{ham, spam}[i%2], classifier.Document{Data: text}}
	}
	r := train(m, flood...)
	if size := sizeOf(m); size > limit || size < limit/3 || r.Dropped == 0 || m.Info().Dropped != r.Dropped {
		t.Errorf("the model takes %d bytes after dropping %d documents", size, r.Dropped)
	}
	for i := range 50 {
		for _, class := range []string{ham, spam} {
			if got := testkit.Must(m.Classify(message(class, 1e6+i))).Label; got != class {
				t.Fatalf("%s %d is taken for %s", class, i, got)
			}
		}
	}
	testkit.Check(t, m.Check())
	if !testkit.Must(m.Forget(corrected))[0] {
		t.Error("the correction was dropped")
	}
}

func TestTheCapStarvesNoClassAndHoldsOneAtATime(t *testing.T) {
	const limit = 150_000
	m := trained(classifier.Settings{MaxSize: limit}, some(15, "rare")...)
	for i := range 600 {
		class := []string{ham, spam}[i%2]
		if testkit.Must(m.Learn(class, message(class, i))); i%50 == 0 && sizeOf(m) > limit {
			t.Fatalf("%d bytes after %d documents", sizeOf(m), i)
		}
	}
	if info := m.Info(); info.Dropped == 0 || info.Documents["rare"] < 5 {
		t.Errorf("got %+v", info)
	}
	testkit.Check(t, m.Check())
}

func TestTrainingAgainAtTheCapChangesNothing(t *testing.T) {
	for _, size := range []int{300, 2500} { // the second outgrows the room for tombstones
		docs := some(size, ham, spam)
		m := trained(classifier.Settings{MaxSize: 100_000}, docs...)
		before, dropped := scores(m), m.Info().Dropped
		if r := train(m, docs...); dropped == 0 || r.Skipped != dropped || r.New+r.Dropped != 0 {
			t.Errorf("after dropping %d, it reports %+v", dropped, r)
		}
		wantScores(t, m, before)

		testkit.Must(m.Configure(classifier.Settings{MaxSize: 100_000_000}))
		train(m, docs...)
		wantScores(t, m, scores(mailModel(docs...)))
	}
}

func TestADroppedDocumentComesBackUnderAnotherLabel(t *testing.T) {
	docs := some(300, ham, spam)
	m := trained(classifier.Settings{MaxSize: 100_000}, docs...)
	for i := range docs {
		docs[i].label = map[string]string{ham: spam, spam: ham}[docs[i].label]
	}
	if r := train(m, docs...); r.Skipped != 0 || r.New+r.Moved != len(docs) {
		t.Errorf("got %+v", r)
	}
}
