package eval

import (
	"bytes"
	"encoding/json"
	"math"
	"os/exec"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
)

func TestPrecisionAtABaseRate(t *testing.T) {
	run := &Run{Setup: Setup{Documents: 2000}, Classes: []string{"ham", "spam"}, learned: textSet(table(4, 1, "ham", "spam"))}
	classes := []Class{{Name: "ham", Documents: 1000}, {Name: "spam", Documents: 1000}}
	after := func(prior classifier.Prior) AtPrior {
		all, err := run.atPriors([]classifier.Prior{prior}, classes, [][]int{{950, 50}, {10, 990}})
		if err != nil {
			t.Fatal(err)
		}
		return all[1]
	}
	first := after(classifier.Prior{Class: "spam", Probability: 0.004})
	near(t, "the precision at 0.4%", first.Precision, 0.0737, 5e-5)
	if first.Low >= first.Precision || first.High <= first.Precision {
		t.Errorf("the interval is %v to %v", first.Low, first.High)
	}
	near(t, "that after a second positive", after(classifier.Prior{Class: "spam", Probability: float64(first.Precision)}).Precision, 0.6116, 5e-5)
	near(t, "the same, given for ham", after(classifier.Prior{Class: "ham", Probability: 0.996}).Precision, 0.0737, 5e-5)
	near(t, "the precision at even odds", after(classifier.Uniform()).Precision, 0.99/1.04, 1e-9)
}

func TestBetaUpdatesByAddition(t *testing.T) {
	coin := beta{30, 3}.update(3510, 10000)
	near(t, "the mean", coin.mean(), 0.353, 5e-4)
	if steps := (beta{30, 3}).update(3000, 4000).update(510, 6000); steps != coin {
		t.Errorf("in two steps: %v, want %v", steps, coin)
	}
	never := newRate(0, 99)
	near(t, "the lower end for no events", never.Low, 0, 0)
	near(t, "the upper end for no events", never.High, 1-math.Pow(0.025, 0.01), 1e-9)
	near(t, "the chance next time", never.Mean, 1.0/101, 1e-12)
}

func TestChiSquared(t *testing.T) {
	// The first two are pooled, and the last joins the one before it.
	statistic, freedom, p := chiSquared([]group{{4, 1, 2}, {96, 59, 48}, {90, 75, 70}, {10, 10, 10}})
	near(t, "χ²", statistic, 100.0/50*2+25.0/80+25.0/20, 1e-12)
	near(t, "p", p, math.Exp(-statistic/2), 1e-12)
	if freedom != 2 {
		t.Errorf("%d degrees of freedom, want 2", freedom)
	}
}

func TestAreaCountsATieAsHalf(t *testing.T) {
	curve := rocOf([]rank{{3, true}, {2, true}, {2, false}, {1, false}})
	near(t, "the area", curve.areaAbove(), 0.5/4, 0)
}

func TestShareKeepsRareErrorsVisible(t *testing.T) {
	for share, want := range map[Share]string{0: "0%", 1: "100%", 0.5: "50.0%", 0.0737: "7.4%", 0.00024: "0.024%", 0.99985: "99.985%"} {
		if got := share.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAWrongLabelIsTheFirstSuspect(t *testing.T) {
	docs := table(200, 0.95, "ham", "spam")
	docs[101].Label = "ham"
	m := testkit.Must(testkit.Must(textSet(docs).Folds(5, 1)).Metrics())
	if len(m.Mislabelled) == 0 || m.Mislabelled[0].Source != "table:102" || m.Mislabelled[0].Label != "spam" {
		t.Errorf("the suspects are %+v", m.Mislabelled)
	}
}

func TestMetricsAgreeWithScikitLearn(t *testing.T) {
	python := testkit.Python(t, "sklearn")
	type line struct {
		Truth, Label, Verdict string
		Probabilities         map[string]float64
	}
	var input bytes.Buffer
	for _, run := range []*Run{
		testkit.Must(textSet(table(900, 0.25, "ham", "ham", "spam")).Online("", 0)),
		testkit.Must(textSet(table(400, 0.3, "no", "yes")).Folds(4, 1)),
		testkit.Must(textSet(table(500, 0.3, "a", "b", "c", "c", "d")).Test(textSet(table(400, 0.3, "a", "b", "c", "e")))),
	} {
		one := struct {
			Metrics Metrics
			Lines   []line
		}{Metrics: testkit.Must(run.Metrics())}
		for _, s := range run.Scores {
			one.Lines = append(one.Lines, line{s.Truth, s.Label, s.Verdict, s.Probabilities()})
		}
		input.Write(append(testkit.Must(json.Marshal(one)), '\n'))
	}
	check := exec.Command(python, "testdata/check_metrics.py")
	check.Stdin = &input
	if out, err := check.CombinedOutput(); err != nil || string(out) != "3 runs agree\n" {
		t.Errorf("%v\n%s", err, out)
	}
}
