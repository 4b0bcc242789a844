package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/chaff/chaff/classifier"
)

// maxCutoffOdds bounds the odds of a cutoff, which is stored as a probability
// and has to stay apart from 1.
const maxCutoffOdds = 1e12

// A Cutoff is a spam cutoff that was picked for a rate of lost ham, with the
// errors that it would have made in the online run.
type Cutoff struct {
	Spam
	HamLoss Share `json:"ham_loss"` // the rate that was asked for

	// Supported reports that the cutoff keeps to that rate with a probability
	// of 95%. If it does not, Caveat says why and what to do.
	Supported bool   `json:"supported"`
	Caveat    string `json:"caveat,omitempty"`
}

// pickCutoff returns the lowest cutoff at which the run shows that less than a
// share of ham is lost. If the run can show that of none, it returns one that
// lost no ham, and no lower than the one that the run had.
func (r *Run) pickCutoff(loss float64) *Cutoff {
	var margins []float64 // of the ham that a model was able to lose, the worst first
	for _, s := range r.Scores {
		if s.Truth != classifier.Spam && s.model.ready && !math.IsInf(s.result.SpamMargin(), -1) {
			margins = append(margins, margin(s))
		}
	}
	slices.SortFunc(margins, func(a, b float64) int { return cmp.Compare(b, a) })
	allowed := mostLost(len(margins), loss)
	c := &Cutoff{HamLoss: Share(loss), Supported: allowed >= 0}

	before := r.learned.settings.SpamCutoff
	logOdds := 0.0
	if len(margins) > 0 {
		const justAbove = 1e-6 // since a margin of 0 is spam
		logOdds = max(0, logit(before)+margins[max(0, allowed)]+justAbove)
	}
	cutoff := cutoffAt(min(logOdds, math.Log(maxCutoffOdds)))
	switch {
	case logOdds > math.Log(maxCutoffOdds):
		c.Supported = false
		c.Caveat = "Some ham scored above any cutoff that can be set, so this is the highest. That ham may be mislabelled: check the documents that an evaluation lists."
	case !c.Supported:
		cutoff = max(cutoff, before)
		c.Caveat = fmt.Sprintf("There is too little ham to show that under %v is lost: that takes %.0f, and %d could be counted. "+
			"The cutoff is above all of it, and not below the default. Add ham, or allow a higher rate.", c.HamLoss, hamNeeded(loss), len(margins))
	}
	shift := logit(cutoff) - logit(before)
	c.Spam = *r.spamErrors(cutoff, func(s Score) bool {
		return margin(s) >= shift && (s.model.ready || s.Verdict == classifier.Spam)
	})
	return c
}

// margin is SpamMargin, or minus infinity for a document that passed the cutoff
// and was still not called spam.
func margin(s Score) float64 {
	m := s.result.SpamMargin()
	if m >= 0 && s.Verdict != classifier.Spam {
		return math.Inf(-1)
	}
	return m
}

// mostLost returns the most of some ham that can be lost with the true rate
// still credibly under loss, or -1 if even losing none does not show that.
func mostLost(ham int, loss float64) int {
	return sort.Search(ham, func(lost int) bool { return posterior(float64(lost), float64(ham)).below(loss) < credibility }) - 1
}

// hamNeeded returns the least ham for which mostLost is not -1.
func hamNeeded(loss float64) float64 {
	return max(1, math.Ceil(math.Log(1-credibility)/math.Log1p(-loss)-1))
}

// cutoffAt returns a probability with at least the given log odds, which are
// not negative, and few enough digits to be typed.
func cutoffAt(logOdds float64) float64 {
	ham := rounded(1/(1+math.Exp(logOdds)), math.Floor)
	scale := math.Pow10(2 - int(math.Floor(math.Log10(ham))))
	return math.Round((1-ham)*scale) / scale
}

func logit(p float64) float64 { return math.Log(p / (1 - p)) }
