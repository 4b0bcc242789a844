package classifier_test

import (
	"maps"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/internal/testkit"
)

func wantClasses(t *testing.T, m *classifier.Model, want map[string]int) {
	t.Helper()
	if got := m.Info().Documents; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLabelsMatchInAnyCase(t *testing.T) {
	m := mailModel()
	report := train(m, labelled{"SPAM", plain("a")}, labelled{"news", plain("b")}, labelled{"News", plain("b")}, labelled{"News", plain("c")})
	if len(report.Conflicts) > 0 {
		t.Errorf("got %+v", report)
	}
	testkit.Must(m.Learn("Spam", plain("d")))
	testkit.Must(m.Learn("Ham", plain("e")))
	train(m, labelled{"NEWS", plain("f")})
	wantClasses(t, m, map[string]int{spam: 2, ham: 1, "News": 3})

	r := testkit.Must(m.Classify(plain("b"), classifier.Prior{Class: "nEWS", Probability: 0.9}))
	if r.Label != "News" || r.Probability("news") != r.Probabilities()["News"] {
		t.Errorf("got %v", r.Probabilities())
	}
	testkit.Check(t, m.RenameClass("HAM", "news"))
	wantClasses(t, m, map[string]int{spam: 2, "News": 4})
}

func TestAModelKeepsClassesThatDifferOnlyInCase(t *testing.T) {
	m := mailModel(some(3, "Other", spam)...)
	testkit.Check(t, store.Of(m).Write(func(s *store.State) error {
		s.Classes[0].Name = "Spam" // as the first release allowed
		return nil
	}))
	train(m, labelled{"Spam", plain("a")}, labelled{spam, plain("b")})
	testkit.Must(m.Learn(spam, plain("c")))
	wantClasses(t, m, map[string]int{"Spam": 4, spam: 5})
	testkit.Check(t, m.RenameClass("Spam", spam))
	wantClasses(t, m, map[string]int{spam: 9})
}
