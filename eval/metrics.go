package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/chaff/chaff/classifier"
)

// maxSuspects is how many documents Metrics lists as likely to be mislabelled.
const maxSuspects = 10

// defaultTop is a number of suggestions that a person takes in at a glance.
const defaultTop = 3

// Metrics sum up a Run. Accuracy, Classes, Confusion and Calibration are about
// labels, the most probable classes. Unsure, Spam and AtPrior are about verdicts.
type Metrics struct {
	Setup

	Accuracy Share   `json:"accuracy"`
	Top      *Top    `json:"top,omitempty"` // of defaultTop classes; nil unless there are more
	Errors   Rate    `json:"errors"`
	Unsure   Rate    `json:"unsure"`
	MacroF1  Share   `json:"macro_f1"` // the mean over the classes that were true or predicted
	LogLoss  float64 `json:"log_loss"` // the mean of -ln P(truth)

	// AreaAboveROC is the chance that a document of the other classes is ranked
	// above a spam or, if there is no spam, above one of the second of two
	// classes. It is nil if there is no such pair.
	AreaAboveROC *Share `json:"area_above_roc,omitempty"`

	Spam    *Spam     `json:"spam,omitempty"` // nil unless a class is named spam
	AtPrior []AtPrior `json:"at_prior,omitempty"`

	NewSenders *NewSenders `json:"new_senders,omitempty"` // nil unless Run.BySender is set

	Classes     []Class     `json:"classes"`
	Confusion   [][]int     `json:"confusion"` // [truth][label], in the order of Classes
	Calibration Calibration `json:"calibration"`
	Mislabelled []Suspect   `json:"mislabelled"` // the likeliest first
}

// Top is the share of documents whose class is among the N most probable.
type Top struct {
	N        int   `json:"n"`
	Accuracy Share `json:"accuracy"`
}

// Top returns the top-n accuracy.
func (r *Run) Top(n int) Top {
	right := count(r.Scores, func(s Score) bool {
		isTruth := func(c classifier.Candidate) bool { return c.Class == s.Truth }
		return s.Label == s.Truth || slices.ContainsFunc(s.result.Top(n), isTruth)
	})
	return Top{n, shareOf(right, len(r.Scores))}
}

// A Class has the figures of one class. A share of no documents is 0.
type Class struct {
	Name      string `json:"name"`
	Documents int    `json:"documents"`
	Precision Share  `json:"precision"`
	Recall    Share  `json:"recall"`
	F1        Share  `json:"f1"`
}

// Spam has the errors of a spam filter. Every other class counts as ham.
type Spam struct {
	HamLost    Rate    `json:"ham_lost"`    // the verdict was spam
	SpamMissed Rate    `json:"spam_missed"` // the verdict was not spam, if only unsure
	SpamCutoff float64 `json:"spam_cutoff"`
}

// NewSenders has the errors on mail from addresses that the model has not met.
type NewSenders struct {
	Errors Rate  `json:"errors"`
	Spam   *Spam `json:"spam,omitempty"`
}

// A Suspect is a document whose given class the model finds improbable.
type Suspect struct {
	Source  string  `json:"source"`
	Title   string  `json:"title"`
	Truth   string  `json:"truth"`
	Label   string  `json:"label"`
	LogOdds float64 `json:"log_odds"` // of Label against Truth
}

// Metrics sums up the run. Priors, if any are given, are the base rates for
// AtPrior. They change no score, and no other figure.
func (r *Run) Metrics(priors ...classifier.Prior) (m Metrics, err error) {
	m = Metrics{
		Setup: r.Setup, LogLoss: -r.logEvidence() / float64(len(r.Scores)), Calibration: calibrationOf(r.Scores),
		Confusion: r.tally(func(s Score) string { return s.Label }), Mislabelled: r.suspects(),
	}
	m.Errors, m.Unsure = errorRate(r.Scores), newRate(count(r.Scores, func(s Score) bool { return s.Verdict == classifier.Unsure }), len(r.Scores))
	m.Accuracy = shareOf(m.Errors.Total-m.Errors.Count, m.Errors.Total)
	if len(r.Classes) > defaultTop {
		m.Top = new(r.Top(defaultTop))
	}
	m.Classes, m.MacroF1 = perClass(r.Classes, m.Confusion)
	if class := r.positive(); class != "" {
		if curve := r.roc(class); curve != nil {
			m.AreaAboveROC = new(curve.areaAbove())
		}
	}
	m.Spam = r.spamVerdicts()
	if r.BySender != nil {
		m.NewSenders = &NewSenders{errorRate(r.BySender.Scores), r.BySender.spamVerdicts()}
	}
	m.AtPrior, err = r.atPriors(priors, m.Classes, r.tally(func(s Score) string { return s.Verdict }))
	return m, err
}

// spamVerdicts returns nil unless a class is named spam.
func (r *Run) spamVerdicts() *Spam {
	if !r.isSpamFilter() {
		return nil
	}
	return r.spamErrors(r.learned.settings.SpamCutoff, func(s Score) bool { return s.Verdict == classifier.Spam })
}

func count(scores []Score, counts func(Score) bool) (n int) {
	for _, s := range scores {
		if counts(s) {
			n++
		}
	}
	return n
}

func errorRate(scores []Score) Rate {
	return newRate(count(scores, func(s Score) bool { return s.Label != s.Truth }), len(scores))
}

// logEvidence is the log of the probability that was given to all the truths.
func (r *Run) logEvidence() (sum float64) {
	for _, s := range r.Scores {
		sum += s.LogProbability(s.Truth)
	}
	return sum
}

func (r *Run) isSpamFilter() bool { return slices.Contains(r.Classes, classifier.Spam) }

// positive returns the class that the run detects, if there is one.
func (r *Run) positive() string {
	switch {
	case r.isSpamFilter():
		return classifier.Spam
	case len(r.Classes) == 2:
		return r.Classes[1]
	}
	return ""
}

// tally counts the documents by their truth and by the class that answer names.
func (r *Run) tally(answer func(Score) string) [][]int {
	counts := make([][]int, len(r.Classes))
	for i := range counts {
		counts[i] = make([]int, len(r.Classes))
	}
	for _, s := range r.Scores {
		truth, known := slices.BinarySearch(r.Classes, s.Truth)
		if given, ok := slices.BinarySearch(r.Classes, answer(s)); known && ok {
			counts[truth][given]++
		}
	}
	return counts
}

func perClass(names []string, confusion [][]int) (classes []Class, macroF1 Share) {
	present := 0
	for c, name := range names {
		actual, predicted, right := 0, 0, confusion[c][c]
		for other := range names {
			actual += confusion[c][other]
			predicted += confusion[other][c]
		}
		f1 := shareOf(2*right, actual+predicted)
		classes = append(classes, Class{name, actual, shareOf(right, predicted), shareOf(right, actual), f1})
		if actual+predicted > 0 {
			macroF1 += f1
			present++
		}
	}
	return classes, macroF1 / Share(max(1, present))
}

func (r *Run) spamErrors(cutoff float64, calledSpam func(Score) bool) *Spam {
	isSpam := func(s Score) bool { return s.Truth == classifier.Spam }
	spam := count(r.Scores, isSpam)
	lost := count(r.Scores, func(s Score) bool { return !isSpam(s) && calledSpam(s) })
	missed := count(r.Scores, func(s Score) bool { return isSpam(s) && !calledSpam(s) })
	return &Spam{newRate(lost, len(r.Scores)-spam), newRate(missed, spam), cutoff}
}

// suspects leaves out what a model got wrong for want of knowing the class.
func (r *Run) suspects() []Suspect {
	all := []Suspect{}
	for _, s := range r.Scores {
		if s.Label == s.Truth || !s.model.ready {
			continue
		}
		if truth := s.result.LogProbability(s.Truth); !math.IsInf(truth, -1) {
			all = append(all, Suspect{s.Source, s.Title, s.Truth, s.Label, s.result.LogProbability(s.Label) - truth})
		}
	}
	slices.SortStableFunc(all, func(a, b Suspect) int { return cmp.Compare(b.LogOdds, a.LogOdds) })
	return slices.Clone(all[:min(len(all), maxSuspects)])
}
