package classifier_test

import (
	"bytes"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

func TestALargeModelPutsItsRefitOff(t *testing.T) {
	docs, private := some(600, ham, spam), labelled{spam, plain("Subject: quince\n\nquince medlar loquat")}
	m := mailModel(append(docs[3:], private)...)
	train(m, docs[:3]...)
	testkit.Must(m.Forget(private.doc))
	if info := m.Info(); info.Pending != 4 || info.Documents[ham] != 600 || info.Documents[spam] != 600 {
		t.Errorf("it has %v, and %d changes wait", info.Documents, info.Pending)
	}
	if r := testkit.Must(m.Classify(private.doc)); r.Reason() != "the model knows almost nothing in this document" {
		t.Errorf("the forgotten message still counts: it is %s", r.Verdict())
	}
	testkit.Check(t, m.Check())

	testkit.Must(m.Refit())
	wantScores(t, m, scores(mailModel(docs...)))
	if pending := m.Info().Pending; pending != 0 {
		t.Errorf("%d changes still wait", pending)
	}
}

func TestABatchThatGrowsAClassByATenthRefitsAtOnce(t *testing.T) {
	hams, spams := some(1200, ham), some(44, spam)
	m := mailModel(append(hams, spams[:40]...)...)
	train(m, spams[40:]...)
	wantScores(t, m, scores(mailModel(append(hams, spams...)...)))
}

func TestSmallChangesAddUpToARefit(t *testing.T) {
	docs := some(600, ham, spam)
	m, most := mailModel(docs...), 0
	for _, d := range docs[:150] {
		testkit.Must(m.Forget(d.doc))
		most = max(most, m.Info().Pending)
	}
	if most < 100 || most > 120 {
		t.Errorf("up to %d changes waited, of 1,200 documents", most)
	}
}

func TestARescueWithdrawsItsSendersMailWithoutARefit(t *testing.T) {
	const ann, bob = "From: ann@example.org", "From: bob@example.org"
	m := mailModel(some(600, ham, spam)...)
	for n := range 2 { // one round that goes through a refit, and one that does not
		testkit.Must(m.Refit())
		trainWith(m, func(b *classifier.Batch) error {
			return errors.Join(b.Presume(spam, spammy(n, ann)), b.Presume(spam, spammy(n, bob)))
		})
	}
	report := testkit.Must(m.Learn(ham, spammy(2, ann)))
	if info := m.Info(); report.Withdrawn != 2 || info.Documents[spam] != 602 || info.Pending != 5 {
		t.Errorf("got %+v, and a model of %v in which %d changes wait", report, info.Documents, info.Pending)
	}
	testkit.Check(t, m.Check())
}

func TestCorrectionsSortedByClassGiveEachItsPlaceByABriefRefit(t *testing.T) {
	settings, docs := classifier.Settings{Kind: classifier.Text}, some(20, strings.Fields("a b c d e f g h i j k l m n o p")...)
	m := trained(settings)
	for _, d := range docs {
		testkit.Must(m.Learn(d.label, d.doc))
	}
	for _, d := range docs {
		if got := testkit.Must(m.Classify(message(d.label, 1e6))).Label; got != d.label {
			t.Fatalf("a new document of %s is taken for %s", d.label, got)
		}
	}
	if pending := m.Info().Pending; pending == 0 || pending > len(docs)/2 {
		t.Errorf("%d changes wait for a whole refit", pending)
	}
}

func TestARefitDoesNotDependOnTheNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for kind, docs := range map[tokenize.Kind][]labelled{classifier.Mail: some(5500, ham, spam), classifier.Text: some(150, strings.Fields("a b c d e f g")...)} {
		var files [3]bytes.Buffer
		for i, cores := range [...]int{1, 2, 5} {
			runtime.GOMAXPROCS(cores)
			testkit.Check(t, models.Write(&files[i], trained(classifier.Settings{Kind: kind}, docs...)))
			if !bytes.Equal(files[i].Bytes(), files[0].Bytes()) {
				t.Errorf("%d cores make another model of %s than one does", cores, kind)
			}
		}
	}
}
