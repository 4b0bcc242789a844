package classifier_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/spool"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

const (
	ham    = classifier.Ham
	spam   = classifier.Spam
	unsure = classifier.Unsure
)

type labelled struct {
	label string
	doc   classifier.Document
}

func message(class string, n int) classifier.Document {
	return classifier.Document{Data: testkit.Message(class, n)}
}

func plain(text string) classifier.Document { return classifier.Document{Data: []byte(text)} }

// some returns n made-up messages of each class.
func some(n int, classes ...string) (docs []labelled) {
	for _, class := range classes {
		for i := range n {
			docs = append(docs, labelled{class, message(class, i)})
		}
	}
	return docs
}

func train(m *classifier.Model, docs ...labelled) classifier.Report {
	batch := m.NewBatch()
	for _, d := range docs {
		testkit.Must(0, batch.Add(d.label, d.doc))
	}
	return testkit.Must(m.Train(batch))
}

func trained(settings classifier.Settings, docs ...labelled) *classifier.Model {
	m := testkit.Must(classifier.New(settings))
	train(m, docs...)
	return m
}

func mailModel(docs ...labelled) *classifier.Model { return trained(classifier.Settings{}, docs...) }

// scores returns what a model says of some unseen messages.
func scores(m *classifier.Model) string {
	var b strings.Builder
	for _, class := range []string{ham, spam, "news"} {
		r := testkit.Must(m.Classify(message(class, 1e6)))
		fmt.Fprintln(&b, r.Verdict(), r.LogOdds(), r.SpamMargin(), r.Probabilities())
	}
	return b.String()
}

func wantScores(t *testing.T, m *classifier.Model, want string) {
	t.Helper()
	if got := scores(m); got != want {
		t.Errorf("got scores\n%swant\n%s", got, want)
	}
	testkit.Check(t, m.Check())
}

func wantVerdict(t *testing.T, m *classifier.Model, doc classifier.Document, verdict, reason string) {
	t.Helper()
	if r := testkit.Must(m.Classify(doc)); r.Verdict() != verdict || !strings.Contains(r.Reason(), reason) {
		t.Errorf("got %s (%s) with %v, want %s (%s)", r.Verdict(), r.Reason(), r.Probabilities(), verdict, reason)
	}
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func TestScoresDependOnTheSetOfDocumentsAlone(t *testing.T) {
	for _, classes := range [][]string{{ham, spam}, {ham, spam, "news"}} {
		docs := some(60, classes...)
		want := scores(mailModel(docs...))

		apart := mailModel(docs[:60]...)
		train(apart, docs[60:]...)
		wantScores(t, apart, want)

		rand.New(rand.NewPCG(1, 2)).Shuffle(len(docs), func(i, j int) { docs[i], docs[j] = docs[j], docs[i] })
		twice := mailModel(slices.Concat(docs, docs[:50])...)
		if r := train(twice, docs...); r.Known != len(docs) || r.New+r.Moved != 0 {
			t.Errorf("a second scan reports %+v", r)
		}
		wantScores(t, twice, want)
	}
}

func TestALargeBatchSpillsWithTheSameResult(t *testing.T) {
	settings := classifier.Settings{Kind: tokenize.Text, Method: classifier.Textbook}
	held, spilled := testkit.Must(classifier.New(settings)), testkit.Must(classifier.New(settings))
	var spill spool.Buffer
	defer func() { testkit.Check(t, spill.Close()) }()
	a, b := held.NewBatch(), spilled.NewBatch()
	b.Spill = &spill
	long := testkit.Must(held.Digest(plain(strings.Repeat("a ", 400_000))))
	for i := range 50 {
		digest := *long.Digest
		digest.Identity[0] = byte(i)
		testkit.Check(t, errors.Join(a.Add(ham, classifier.Document{Digest: &digest}), b.Add(ham, classifier.Document{Digest: &digest})))
	}
	for _, d := range some(20, ham, spam) {
		testkit.Check(t, errors.Join(a.Add(d.label, d.doc), b.Add(d.label, d.doc)))
	}
	testkit.Must(held.Train(a))
	testkit.Must(spilled.Train(b))
	if spill.Size() == 0 || scores(held) != scores(spilled) {
		t.Errorf("spilled %d bytes; scores\n%s\n%s", spill.Size(), scores(held), scores(spilled))
	}

	// One new document among them is as slight a change to a large model as if it came alone.
	large := some(500, ham, spam)
	train(held, large...)
	train(spilled, large...)
	testkit.Check(t, errors.Join(a.Add(ham, message(ham, 1000)), b.Add(ham, message(ham, 1000))))
	testkit.Must(held.Train(a))
	testkit.Must(spilled.Train(b))
	if testkit.Check(t, spilled.Check()); spilled.Info().Pending != 1 || scores(held) != scores(spilled) {
		t.Errorf("%d changes wait; scores\n%s\n%s", spilled.Info().Pending, scores(held), scores(spilled))
	}
}

func TestABatchMovesADocument(t *testing.T) {
	docs := some(30, ham, spam)
	m := mailModel(docs...)
	docs[0].label = spam
	if r := train(m, docs[:2]...); r.Moved != 1 || r.Known != 1 {
		t.Errorf("got %+v", r)
	}
	wantScores(t, m, scores(mailModel(docs...)))
}

func TestConflictingLabelsTakeTheCommonerOrNone(t *testing.T) {
	m := mailModel()
	a, b := message(ham, 1), message(ham, 2)
	r := train(m, labelled{ham, a}, labelled{ham, b}, labelled{spam, a}, labelled{spam, b}, labelled{spam, b})
	if got := fmt.Sprint(r.Conflicts, m.Info().Documents); got != "[{0 map[ham:1 spam:1] } {1 map[ham:1 spam:2] spam}] map[spam:1]" {
		t.Errorf("got %s", got)
	}
}

func TestACorrectionHoldsAndOutranksLaterBatches(t *testing.T) {
	m := mailModel(some(200, ham, spam)...)
	missed := message(ham, 5)
	if r := testkit.Must(m.Learn(spam, missed)); r.Moved != 1 {
		t.Errorf("got %+v", r)
	}
	for range 3 {
		testkit.Must(m.Learn(spam, missed))
	}
	wantVerdict(t, m, missed, spam, "")
	held := scores(m)
	if r := testkit.Must(m.Learn(spam, missed)); r.Known != 1 || r.Reinforced {
		t.Errorf("repeating a correction that holds reports %+v", r)
	}
	wantScores(t, m, held)

	if r := train(m, some(210, ham, spam)...); r.Kept != 1 || r.New != 20 {
		t.Errorf("the nightly scan reports %+v", r)
	}
	wantVerdict(t, m, missed, spam, "")
}

func TestOneCorrectedSpamIsCaughtFromANewAddress(t *testing.T) {
	m := mailModel(some(2000, ham)...)
	offer := testkit.Message(spam, 1)
	testkit.Must(m.Learn(spam, classifier.Document{Data: offer}))
	wantVerdict(t, m, plain("From: other@example.net\n"+strings.SplitN(string(offer), "\n", 2)[1]), spam, "")
	for i := range 200 {
		if r := testkit.Must(m.Classify(message(ham, 1e6+i))); r.Verdict() == spam {
			t.Fatalf("ham %d is lost", i)
		}
	}
}

func TestForgettingLeavesNoTrace(t *testing.T) {
	for _, size := range []int{5, 100} { // learning triggers a refit in the first only
		for _, method := range []string{classifier.Default, classifier.Textbook} {
			m := trained(classifier.Settings{Method: method}, some(size, ham, spam)...)
			before := scores(m)
			for _, label := range []string{spam, "news"} {
				testkit.Must(m.Learn(label, message(ham, 1e6)))
				if scores(m) == before {
					t.Fatal("learning changed nothing")
				}
				known := testkit.Must(m.Forget(message(ham, 1e6), message(ham, 2e6)))
				if wantScores(t, m, before); !known[0] || known[1] {
					t.Errorf("known: %v", known)
				}
			}
			testkit.Must(m.Forget(message(ham, 0)))
			wantScores(t, m, scores(trained(classifier.Settings{Method: method}, some(size, ham, spam)[1:]...)))
		}
	}
}

func TestCallersIDAndFeatures(t *testing.T) {
	var docs []labelled
	for i := range 20 {
		product := []string{"router", "printer"}[i%2]
		docs = append(docs, labelled{product, classifier.Document{Data: []byte("it is broken"), ID: fmt.Sprint(i), Features: []string{"product:" + product}}})
	}
	m := trained(classifier.Settings{Kind: tokenize.Text}, docs...)
	wantVerdict(t, m, classifier.Document{Data: []byte("it is broken"), Features: []string{"product:printer"}}, "printer", "")
	if known := testkit.Must(m.Forget(classifier.Document{ID: "3"})); !known[0] || m.Info().Documents["printer"] != 9 {
		t.Errorf("forgetting by ID leaves %v", m.Info().Documents)
	}
}

func TestRenamingAndRemovingAClass(t *testing.T) {
	docs := some(20, ham, spam, "news")
	m := mailModel(docs...)
	testkit.Check(t, m.RemoveClass("news"))
	wantScores(t, m, scores(mailModel(docs[:40]...)))
	testkit.Check(t, m.RenameClass(ham, "wanted"))
	wantVerdict(t, m, message(ham, 1e6), "wanted", "")
	if err := m.RemoveClass(ham); err == nil || !strings.Contains(err.Error(), "spam, wanted") {
		t.Errorf("got %v, want a list of the classes", err)
	}
}

func TestUnusableLabelsAreRefused(t *testing.T) {
	for _, label := range []string{"", " ", "unsure", "Unsure", "a\nb", "\xff", strings.Repeat("x", 201)} {
		if _, err := mailModel().Learn(label, plain("x")); !errors.Is(err, classifier.ErrLabel) {
			t.Errorf("%q: got %v", label, err)
		}
	}
}

func TestSettingsThatConflictAreRefused(t *testing.T) {
	m := mailModel(some(20, ham, spam)...)
	for _, changes := range []classifier.Settings{
		{Kind: tokenize.Text}, {Method: classifier.Textbook}, {Language: "english"}, {SpamCutoff: 1}, {HamCutoff: 0.99}, {MaxSize: 5}, {Smoothing: math.NaN()},
	} {
		if _, err := m.Configure(changes); err == nil {
			t.Errorf("%+v was accepted", changes)
		}
	}
	testkit.Must(m.Configure(classifier.Settings{Kind: tokenize.Mail, Smoothing: 2}))
	wantScores(t, m, scores(trained(classifier.Settings{Smoothing: 2}, some(20, ham, spam)...)))
}

func TestAPersonalModelChangesNobodyElsesVerdicts(t *testing.T) {
	shared := mailModel(some(100, ham, spam)...)
	before := scores(shared)
	personal := testkit.Must(mailModel().Over(shared))
	wantScores(t, personal, before)

	wanted := message(spam, 1e6)
	for range 3 {
		testkit.Must(personal.Learn(ham, wanted))
	}
	wantVerdict(t, personal, wanted, ham, "")
	for i := range 12 {
		testkit.Must(personal.Learn("news", message("news", i)))
	}
	wantVerdict(t, personal, message("news", 1e6), "news", "")
	wantVerdict(t, personal, message(ham, 1e6), ham, "")
	testkit.Check(t, personal.Check())
	wantScores(t, shared, before)
}

func TestManyClassifyWhileOneLearns(t *testing.T) {
	m := mailModel(some(50, ham, spam)...)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for i := range 300 {
				wantVerdict(t, m, message(ham, 1e6+i%20), ham, "")
			}
		})
	}
	for i := range 60 {
		testkit.Must(m.Learn([]string{ham, spam}[i%2], message([]string{ham, spam}[i%2], 1000+i)))
	}
	readers.Wait()
	testkit.Check(t, m.Check())
}
