package classifier_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

var textbook = classifier.Settings{Kind: tokenize.Text, Method: classifier.Textbook}

// outcomes returns a document that gives the words yes and no the smoothed
// likelihoods yes/(yes+no) and no/(yes+no).
func outcomes(label string, yes, no int) labelled {
	return labelled{label, plain(strings.Repeat("yes ", yes-1) + strings.Repeat("no ", no-1))}
}

func TestTheBaseRateMatters(t *testing.T) {
	test := trained(textbook, outcomes("ill", 99, 1), outcomes("well", 5, 95))
	first := testkit.Must(test.Classify(plain("yes"), classifier.Prior{Class: "ill", Probability: 0.004})).Probability("ill")
	second := testkit.Must(test.Classify(plain("yes"), classifier.Prior{Class: "ill", Probability: first})).Probability("ill")
	if !near(first, 0.0737, 5e-5) || !near(second, 0.6116, 5e-5) {
		t.Errorf("one positive gives %v and a second %v, want 0.0737 and 0.6116", first, second)
	}
}

func TestPosteriorOddsArePriorOddsTimesTheBayesFactor(t *testing.T) {
	coins := trained(textbook, outcomes("bent", 3, 7), outcomes("fair", 5, 5))
	for _, c := range []struct {
		heads, tails int
		factor, odds float64
		strength     string
	}{{3, 7, 2.28, 5.31, "slight"}, {11, 9, 0.075, 0.17, "strong"}, {1, 5, 3.23, 7.53, "moderate"}, {0, 20, 836.68, 1952.26, "decisive"}} {
		e := testkit.Must(coins.Explain(outcomes("", c.heads+1, c.tails+1).doc, classifier.Prior{Class: "bent", Probability: 0.7}))
		sign := map[string]float64{"bent": 1, "fair": -1}[e.Label]
		factor, odds := math.Exp(sign*e.LogBayesFactor), math.Exp(sign*e.LogOdds())
		if !near(factor, c.factor, 0.005) || !near(odds, c.odds, 0.005) || e.Strength() != c.strength || !near(e.Baseline, 0, 1e-9) {
			t.Errorf("%+v: got factor %v (%s), odds %v, baseline %v", c, factor, e.Strength(), odds, e.Baseline)
		}
	}
}

func TestEntropyOfAFairDie(t *testing.T) {
	die := trained(textbook, append(some(1, "1", "2", "3", "4", "5"), some(30, "6")...)...)
	if got := testkit.Must(die.Classify(plain("unseen"), classifier.Uniform())).Entropy(); !near(got, math.Log(6), 1e-12) {
		t.Errorf("got %v, want ln 6", got)
	}
}

func TestScoresAreFiniteAtAnyLength(t *testing.T) {
	var a, b strings.Builder
	for i := range 3500 {
		fmt.Fprintf(&a, "a%d a%[1]d ", i)
		fmt.Fprintf(&b, "b%d ", i)
	}
	docs := []labelled{{"a", plain(a.String())}, {"b", plain(b.String())}}
	// Each of 7,000 words has the likelihoods 3/14,000 and 1/10,500.
	if got := testkit.Must(trained(textbook, docs...).Classify(docs[0].doc)).LogOdds(); !near(got, 7000*math.Log(2.25), 1e-6) {
		t.Errorf("the textbook gives %v", got)
	}
	if r := testkit.Must(trained(classifier.Settings{Kind: tokenize.Text}, docs...).Classify(docs[0].doc)); r.Label != "a" || r.LogOdds() > 100 {
		t.Errorf("the default gives %s at %v", r.Label, r.LogOdds())
	}
}

func TestTheSameEvidenceTwiceSaysNothingNew(t *testing.T) {
	m := trained(classifier.Settings{Kind: tokenize.Text}, some(30, ham, spam)...)
	twice, often := testkit.Must(m.Classify(plain("spam1 spam1"))), testkit.Must(m.Classify(plain(strings.Repeat("spam1 ", 50))))
	if twice.LogOdds() != often.LogOdds() {
		t.Errorf("got %v and %v", twice.LogOdds(), often.LogOdds())
	}
}

func TestPriors(t *testing.T) {
	m, doc := mailModel(append(some(29, ham), some(9, spam, "news")...)...), message(spam, 1e6)
	usual := testkit.Must(m.Classify(doc))
	if same := testkit.Must(m.Classify(doc, classifier.Prior{Class: spam, Probability: 0.2})); !near(same.LogOdds(), usual.LogOdds(), 1e-9) {
		t.Errorf("the training share as the prior moves the log odds from %v to %v", usual.LogOdds(), same.LogOdds())
	}
	for _, priors := range [][]classifier.Prior{
		{{Class: spam, Probability: 0}}, {{Class: spam, Probability: 1}}, {{Class: spam, Probability: math.NaN()}}, {{Class: "other", Probability: 0.5}},
		{{Class: spam, Probability: 0.6}, {Class: ham, Probability: 0.4}}, {{Class: spam, Probability: 0.1}, {Class: spam, Probability: 0.1}},
	} {
		if _, err := m.Classify(doc, priors...); err == nil {
			t.Errorf("%v was accepted", priors)
		}
	}
}

func TestContributionsSumToTheScore(t *testing.T) {
	for _, settings := range []classifier.Settings{{}, {Kind: tokenize.Text}, textbook} {
		for _, classes := range [][]string{{ham, spam}, {ham, spam, "news"}} {
			m := trained(settings, some(40, classes...)...)
			e := testkit.Must(m.Explain(message(spam, 1e6)))
			sum := e.PriorLogOdds + e.Baseline
			for _, c := range e.Contributions {
				sum += c.LogOdds
			}
			if want := testkit.Must(m.Classify(message(spam, 1e6))).LogOdds(); !near(sum, want, 1e-9) || !strings.Contains(e.Contributions[0].Feature, spam) {
				t.Errorf("%+v: the sum is %v, not %v, or the strongest is %+v", settings, sum, want, e.Contributions[0])
			}
			// With two classes the baseline hides nothing else that depends on the document.
			if other := testkit.Must(m.Explain(message(spam, 2e6))); len(classes) == 2 && !near(other.Baseline-other.Caution, e.Baseline-e.Caution, 1e-9) {
				t.Errorf("%+v: the baselines are %v and %v", settings, e.Baseline, other.Baseline)
			}
		}
	}
}
