package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

func TestOnlineIsClassifyThenLearn(t *testing.T) {
	docs := table(120, 0.4, "ham", "spam")
	run := testkit.Must(textSet(docs).Online("", 1))
	model := testkit.Must(classifier.New(asText()))
	for i, doc := range docs {
		want, got := testkit.Must(model.Classify(doc.Document)), run.Scores[i]
		if got.Source != doc.Source || got.Verdict != want.Verdict() || i >= 2 && (got.Label != want.Label || math.Abs(got.LogOdds()-want.LogOdds()) > 1e-9) {
			t.Fatalf("row %d: got %s %s %v, want %s %s %v", i, got.Label, got.Verdict, got.LogOdds(), want.Label, want.Verdict(), want.LogOdds())
		}
		if _, err := model.Learn(doc.Label, doc.Document); err != nil {
			t.Fatal(err)
		}
	}
}

func TestClassesNotYetMetGetTheirSmoothedPrior(t *testing.T) {
	run := testkit.Must(textSet(table(30, 0.5, "c", "b", "a")).Online(AsGiven, 0))
	near(t, "P(c) from an empty model", run.Scores[0].Probabilities()["c"], 1.0/3, 1e-12)
	near(t, "P(b) after one c", run.Scores[1].Probabilities()["b"], 1.0/4, 1e-12)
	near(t, "P(a) after two others", run.Scores[2].Probabilities()["a"], 1.0/5, 1e-12)
	if first := run.Scores[0]; first.Label != "a" || first.Verdict != classifier.Unsure {
		t.Errorf("an empty model gave %s and %s", first.Label, first.Verdict)
	}
	for _, s := range run.Scores {
		all := s.Probabilities()
		near(t, "the sum of probabilities", all["a"]+all["b"]+all["c"], 1, 1e-12)
		near(t, "P(truth)", math.Exp(s.LogProbability(s.Truth)), all[s.Truth], 1e-12)
		near(t, "P(label)", 1/(1+math.Exp(-s.LogOdds())), max(all["a"], all["b"], all["c"]), 1e-12)
	}
}

func TestMailboxesAreMergedByDate(t *testing.T) {
	message := func(label string, day int) corpus.Document {
		date := ""
		if day > 0 {
			date = fmt.Sprintf("Date: %d Mar 2024 10:00:00 +0000\n", day)
		}
		return labelled(label, date+"Subject: =?utf-8?q?caf=C3=A9?=\n\nbody\n")
	}
	docs := []corpus.Document{message("ham", 3), message("ham", 0), message("ham", 9), message("spam", 1), message("spam", 5)}
	run := testkit.Must(testkit.Must(Read(each(docs), classifier.Settings{Kind: tokenize.Mail})).Online("", 0))
	if want := []int{3, 0, 1, 4, 2}; run.Order != ByDate || !slices.Equal(run.sequence, want) {
		t.Errorf("got %s %v, want %v", run.Order, run.sequence, want)
	}
	if s := run.Scores[0]; s.Source != "document 1" || s.Title != "café" {
		t.Errorf("the first score is of %q, %q", s.Source, s.Title)
	}
}

func sortedByClass(docs []corpus.Document) []corpus.Document {
	slices.SortStableFunc(docs, func(a, b corpus.Document) int { return strings.Compare(a.Label, b.Label) })
	return docs
}

func TestSortedSources(t *testing.T) {
	docs := sortedByClass(table(60, 0.5, "a", "b"))
	if run := testkit.Must(textSet(docs).Online("", 0)); run.Order != AsGiven || len(run.Notes) != 1 {
		t.Errorf("one sorted table: order %s, notes %q", run.Order, run.Notes)
	}
	for i := range docs {
		docs[i].Place = docs[i].Label
	}
	if run := testkit.Must(textSet(docs).Online("", 0)); run.Order != Shuffled || run.Notes != nil {
		t.Errorf("a table for each class: order %s, notes %q", run.Order, run.Notes)
	}
}

func TestFoldsAreStratifiedAndKeepCopiesTogether(t *testing.T) {
	docs := table(200, 0.5, "a", "a", "a", "b")
	set := textSet(slices.Concat(docs, docs[:50]))
	foldOf := set.deal(set.copies(7), 5)
	sizes := map[string][5]int{}
	for i, doc := range docs {
		size := sizes[doc.Label]
		size[foldOf[i]]++
		if sizes[doc.Label] = size; i < 50 && foldOf[200+i] != foldOf[i] {
			t.Errorf("row %d and its copy are in different folds", i)
		}
	}
	if want := (map[string][5]int{"a": {30, 30, 30, 30, 30}, "b": {10, 10, 10, 10, 10}}); !reflect.DeepEqual(sizes, want) {
		t.Errorf("the folds hold %v", sizes)
	}
	if slices.Equal(foldOf, set.deal(set.copies(8), 5)) {
		t.Error("the seed makes no difference")
	}
}

func TestFoldsCannotLearnNoise(t *testing.T) {
	docs := table(200, 0, "a", "b")
	m := testkit.Must(testkit.Must(textSet(slices.Concat(docs, docs, docs)).Folds(5, 1)).Metrics())
	near(t, "the accuracy on random labels", m.Accuracy, 0.5, 0.15)
	if m.Duplicates != 400 {
		t.Errorf("%d duplicates, want 400", m.Duplicates)
	}
}

func TestFoldsDoNotDependOnInputOrder(t *testing.T) {
	docs := table(600, 0.4, "a", "b", "c")
	forward := testkit.Must(textSet(docs).Folds(3, 1)).Scores
	slices.Reverse(docs)
	for i, s := range testkit.Must(textSet(docs).Folds(3, 1)).Scores {
		if f := forward[len(docs)-1-i]; f.Source != s.Source || f.LogOdds() != s.LogOdds() {
			t.Fatalf("%s scored %v, and %s %v", f.Source, f.LogOdds(), s.Source, s.LogOdds())
		}
	}
}

func TestTestWarnsOfOverlapAndUnseenClasses(t *testing.T) {
	docs := table(60, 0.8, "a", "b")
	run := testkit.Must(textSet(docs).Test(textSet([]corpus.Document{docs[0], labelled("c", "other"), labelled("A", "more")})))
	if run.Trained != 60 || run.Documents != 3 || run.Duplicates != 1 || len(run.Notes) != 2 || run.Scores[2].Truth != "a" {
		t.Errorf("got %+v", run.Setup)
	}
}

// JSON has no NaN or infinity, so that encoding checks every figure.
func TestTinySetsGiveFiniteFigures(t *testing.T) {
	both := textSet(table(40, 0.9, "ham", "spam"))
	runs := []*Run{testkit.Must(both.Test(textSet(table(3, 1, "ham")))), testkit.Must(both.Test(textSet(table(1, 1, "spam"))))}
	for _, docs := range [][]corpus.Document{
		table(2, 1, "ham", "spam"), table(3, 1, "a", "b", "c"), table(7, 1, "ham", "news", "spam"),
		{labelled("a", ""), labelled("b", " \x00"), labelled("b", "")},
	} {
		set := textSet(docs)
		runs = append(runs, testkit.Must(set.Online("", 0)), testkit.Must(set.Folds(10, 0)), testkit.Must(set.Test(both)))
		testkit.Must(json.Marshal(testkit.Must(Tune(each(docs), TuneOptions{Settings: asText()}))))
	}
	for _, run := range runs {
		testkit.Must(json.Marshal(testkit.Must(run.Metrics(classifier.Uniform()))))
		if page := report(t, run); strings.Contains(page, "NaN") || strings.Contains(page, "Inf") {
			t.Errorf("%s The page has a number that is not finite.", run.Summary())
		}
	}
}

func TestRefusals(t *testing.T) {
	two := textSet(table(4, 1, "a", "b"))
	read := func(docs ...corpus.Document) error { _, err := Read(each(docs), asText()); return err }
	failed := func(_ *Run, err error) error { return err }
	_, badPrior := testkit.Must(two.Folds(2, 0)).Metrics(classifier.Prior{Class: "spam", Probability: 0.1})
	_, badLoss := Tune(each(nil), TuneOptions{HamLoss: math.NaN()})
	for want, err := range map[string]error{
		"no documents":       read(),
		"has no label":       read(labelled("", "x")),
		"too few folds":      failed(two.Folds(1, 0)),
		"unknown order":      failed(two.Online("backward", 0)),
		"nothing to tell":    failed(textSet(table(4, 1, "a")).Online("", 0)),
		"copies of one":      failed(textSet([]corpus.Document{labelled("a", "x"), labelled("b", "x")}).Folds(2, 0)),
		"another name":       failed(textSet(table(4, 1, "a", "unsure")).Folds(2, 0)),
		"digested with":      failed(two.Test(testkit.Must(Read(each(table(2, 1, "a")), classifier.Settings{Kind: tokenize.Mail})))),
		"classes are a, b":   badPrior,
		"lie between 0 and ": badLoss,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAnErrorInReadingEndsTheRun(t *testing.T) {
	for _, good := range []int{0, 5, 300} {
		broken := func(yield func(corpus.Document, error) bool) {
			each(table(good, 1, "a", "b"))(yield)
			yield(corpus.Document{}, io.ErrUnexpectedEOF)
		}
		_, read := Read(broken, asText())
		_, tuned := Tune(broken, TuneOptions{})
		if !errors.Is(read, io.ErrUnexpectedEOF) || !errors.Is(tuned, io.ErrUnexpectedEOF) {
			t.Errorf("after %d documents: got %v and %v", good, read, tuned)
		}
	}
}
