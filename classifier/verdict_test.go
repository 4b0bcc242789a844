package classifier_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

func TestUnsureSaysWhy(t *testing.T) {
	wantVerdict(t, mailModel(), message(spam, 1e6), unsure, "nothing yet")
	wantVerdict(t, mailModel(some(500, ham)...), message(ham, 1e6), unsure, "only one class")
	wantVerdict(t, mailModel(some(500, spam)...), message(spam, 1e6), unsure, "only one class")
	wantVerdict(t, mailModel(some(9, ham, spam)...), message(spam, 1e6), unsure, "10 ham and 10 spam")
	wantVerdict(t, mailModel(some(4, "a", "b", "c")...), message("a", 1e6), unsure, "5 documents")

	ready := mailModel(some(100, ham, spam)...)
	wantVerdict(t, ready, blatant(), spam, "")
	wantVerdict(t, ready, message(spam, 1e6), unsure, "ham of a kind")
	wantVerdict(t, ready, message(ham, 1e6), ham, "")
	wantVerdict(t, ready, plain("From: sender1@example.org\n\nπάντα ῥεῖ καὶ οὐδὲν μένει"), unsure, "almost nothing")
	wantVerdict(t, ready, plain(""), unsure, "almost nothing")
}

func TestThePriorAloneNeverMakesSpam(t *testing.T) {
	m := mailModel(slices.Concat(some(1000, spam), some(20, ham))...)
	wantVerdict(t, m, plain("Subject: word1 word2\n\nword3 word4 word5 word6 word7 word8"), unsure, "")
}

func TestCutoffsDecideTheVerdict(t *testing.T) {
	m := mailModel(some(100, ham, spam)...)
	doc := message(spam, 1e6)
	for p, want := range map[float64]string{0.991: spam, 0.989: unsure, 0.21: unsure, 0.19: ham} {
		// The prior that brings the probability of spam to p.
		e := testkit.Must(m.Explain(doc))
		odds := p / (1 - p) / math.Exp(e.LogBayesFactor)
		r := testkit.Must(m.Classify(doc, classifier.Prior{Class: spam, Probability: odds / (1 + odds)}))
		if !near(r.Probability(spam), p, 1e-6) || r.Verdict() != want || (r.SpamMargin() >= 0) != (want == spam) {
			t.Errorf("at %v: got %s, with %v and margin %v", p, r.Verdict(), r.Probability(spam), r.SpamMargin())
		}
	}
}

func TestOtherClassesNeedTheLeastProbability(t *testing.T) {
	m := trained(classifier.Settings{Kind: tokenize.Text, MinProbability: 0.9}, some(50, "a", "b", "c")...)
	wantVerdict(t, m, message("b", 1e6), "b", "")
	wantVerdict(t, m, plain("word1 word2 word3 word4"), unsure, "probable enough")
}

func TestAResultRanksItsClassesAndIsJSON(t *testing.T) {
	r := testkit.Must(mailModel(some(50, "a", "b", "c")...).Classify(message("b", 1e6)))
	ranked := r.Ranked()
	if len(ranked) != 3 || ranked[0].Class != "b" || ranked[1].Probability < ranked[2].Probability || ranked[2].Probability != r.Probability(ranked[2].Class) {
		t.Errorf("got %v", ranked)
	}
	if got := string(testkit.Must(json.Marshal(r))); !strings.HasPrefix(got, `{"label":"b","verdict":"b","probabilities":{"a":`) {
		t.Errorf("got %s", got)
	}
}

func TestOneOfTwoClassesNeedsMoreThanAHalf(t *testing.T) {
	m := trained(classifier.Settings{Kind: tokenize.Text}, some(50, "a", "b")...)
	doc := message("a", 1e6)
	odds := math.Exp(testkit.Must(m.Classify(doc, classifier.Uniform())).LogOdds())
	const posteriorOdds = 1.2
	r := testkit.Must(m.Classify(doc, classifier.Prior{Class: "a", Probability: posteriorOdds / (posteriorOdds + odds)}))
	if r.Label != "a" || r.Verdict() != classifier.Unsure || r.WithMinProbability(0.5).Verdict() != "a" {
		t.Errorf("got %s at %v", r.Verdict(), r.Probabilities())
	}
}
