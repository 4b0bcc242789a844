package main

import (
	"slices"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/eval"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

// The limits guard against getting worse. docs/accuracy.md has the figures.
func TestAccuracyAndCalibration(t *testing.T) {
	testkit.Public(t, "")
	limits := map[string]struct{ accuracy, calibration eval.Share }{
		"20 Newsgroups": {0.868, 0.06}, "IMDb": {0.91, 0.03}, "Banking77": {0.915, 0.03}, "GoEmotions": {0.593, 0.09},
		"GermEval": {0.748, 0.03}, "SMS": {0.987, 0.03}, "AG News": {0.873, 0.03}, "Review sentences": {0.785, 0.03},
		"SIB-200 Ukrainian": {0.71, 0.15}, "SIB-200 Chinese": {0.78, 0.15}, mailHalves.name: {0.99, 0.015},
	}
	test := func(s split, kind tokenize.Kind) {
		m, limit := s.tested(s.trained(kind)), limits[s.name]
		t.Logf("%s: %v", s.name, figuresOf(m))
		if m.Accuracy < limit.accuracy || m.Calibration.Error > limit.calibration {
			t.Errorf("the limits are %v", limit)
		}
	}
	test(mailHalves, tokenize.Mail)
	for _, s := range slices.Concat(longTexts, shortTexts, otherScripts) {
		test(s, tokenize.Text)
	}
}

func TestAModelOfManyClassesIsSmall(t *testing.T) {
	testkit.Public(t, "")
	m := newsgroups.trained(tokenize.Text)
	export := exported(m, 10e6)
	if sizeOf(m) > 60e6 || sizeOf(export) > 10e6 {
		t.Errorf("it takes %d bytes, and its export %d", sizeOf(m), sizeOf(export))
	}
	if loss := newsgroups.tested(m).Accuracy - newsgroups.tested(export).Accuracy; loss > 0.01 {
		t.Errorf("the export loses %v", loss)
	}
}

func TestNoisyLabelsGetMoreSmoothingAndAUniformPriorHelpsTheRareOnes(t *testing.T) {
	testkit.Public(t, "")
	emotions := tablesIn("", "texts/goemotions")
	m, test := emotions.trained(tokenize.Text), load(emotions.test)
	if got, usual := m.Info().Smoothing, must(classifier.New(m.Settings())).Info().Smoothing; got <= usual {
		t.Errorf("the smoothing is %v", got)
	}
	right, given := map[string]float64{}, map[string]float64{}
	for _, d := range test {
		label := must(m.Classify(d.Document, classifier.Uniform())).Label
		given[label]++
		if label == d.Label {
			right[label]++
		}
	}
	without, macroF1 := emotions.tested(m), 0.0
	for _, c := range without.Classes {
		macroF1 += 2 * right[c.Name] / (given[c.Name] + float64(c.Documents)) / float64(len(without.Classes))
	}
	t.Logf("macro F1 goes from %v to %v", without.MacroF1, eval.Share(macroF1))
	if macroF1 < float64(without.MacroF1)+0.02 {
		t.Fail()
	}
}
