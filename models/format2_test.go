package models_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

// The files named format2 in testdata were written by release 0.2.0, and must never be
// written again. format2.json has what that release said of each. "mail" has presumed
// spam and a sent message, and then a log: the pinned documents as corrections, a
// forgotten one and a checkpoint. "capped" has tombstones, and is pruned.

// A pinnedModel is what a release says of a model.
type pinnedModel struct {
	Documents map[string]int
	LogOdds   []float64
}

func describe(file *models.File) pinnedModel {
	p := pinnedModel{Documents: testkit.Must(file.Info()).Documents}
	for _, probe := range []classifier.Document{made("ham", 1e6), made("spam", 1e6), made("news", 1e6), pinned[0], pinned[1]} {
		p.LogOdds = append(p.LogOdds, testkit.Must(file.Classify(probe)).LogOdds())
	}
	return p
}

func TestFormat2OpensWholeWithTheSameScores(t *testing.T) {
	var recorded map[string]pinnedModel
	testkit.Check(t, json.Unmarshal(testkit.Must(os.ReadFile("testdata/format2.json")), &recorded))
	if len(recorded) != 6 {
		t.Fatalf("%d models are recorded", len(recorded))
	}
	for name, want := range recorded {
		file := releasedIn(t, 2, name)
		testkit.Check(t, file.Check())
		got, near := describe(file), func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }
		if !maps.Equal(got.Documents, want.Documents) || !slices.EqualFunc(got.LogOdds, want.LogOdds, near) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestFormat2KnowsItsDocumentsCorrectionsAndSenders(t *testing.T) {
	testkit.Check(t, releasedIn(t, 2, "mail").View(func(m *classifier.Model) error {
		var got []string
		for _, doc := range []classifier.Document{made("ham", 0), made("spam", 0), pinned[0], {ID: "seven"}, made("ham", 1000)} {
			r := testkit.Must(m.Recall(doc))
			got = append(got, fmt.Sprintf("%s %t %t %t", r.Label, r.Presumed, r.Corrected, r.Forgotten))
		}
		want := []string{"ham false false false", "spam true false false", "ham false true false", "ham false true false", " false false true"}
		if !slices.Equal(got, want) {
			t.Errorf("it remembers %q", got)
		}
		e, err := m.Explain(classifier.Document{Data: []byte("From: friend@example.org\n\nspam1 spam2")})
		if !strings.Contains(fmt.Sprint(e.Contributions), "you have written to its sender") {
			t.Errorf("a friend's message is explained by %v", e.Contributions)
		}
		return err
	}))
}
