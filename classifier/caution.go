package classifier

import (
	"slices"
)

// Calibration knows only the kinds of ham that the model has learned. It can be
// trusted if the hardest of that ham, scored before it was learned, reaches the
// boundary between the classes and stops there:
//
//   - If it stays far below, the model has met only easy ham. Other kinds will
//     land in the empty gap, or beyond it.
//   - If it goes far beyond, the model has too little ham to place the boundary.
//
// So the further the edge of the ham is from the boundary, on either side, the
// more is taken off the log odds of spam. docs/accuracy.md has what that saves.

const (
	// The edge is the mean of this share of the ham, the hardest, and of at least so many.
	edgeShare, minEdge = 0.02, 2

	// Ham is taken to be mislabelled if it is spam, and also lies over this many
	// times as far above the median as the ninth decile does.
	maxSpread = 2.3

	// Below the boundary, caution grows as the edge goes from wideGap to narrowGap
	// of the way to the median ham. It is then gapCaution times the sharpness.
	wideGap, narrowGap        = 0.15, 0.25
	gapCaution, maxGapCaution = 2, 5.5

	freeReach = 1.9 // log odds by which the edge may pass the boundary at no cost

	minCaution    = 0.4 // no sample of ham has every kind
	narrowCaution = 2   // from which the user is told
)

// Missed spam is the spam that is most like ham. Correcting only that moves the
// boundary towards ham that the model is never shown, so no edge can reveal it.
// Caution is at least driftSlope times such corrections for each ham, less those
// of ham, up to maxDrift.
const driftSlope, maxDrift = 20, 3.5

// cautionFor returns the caution that some ham calls for, given its log odds of spam.
func cautionFor(ham []float64, sharpness float64) float64 {
	if len(ham) == 0 {
		return 0
	}
	slices.Sort(ham)
	quantile := func(share float64) float64 { return ham[int(share*float64(len(ham)-1))] }
	median := quantile(0.5)
	limit := max(logit(defaultSpamCutoff), median+maxSpread*(quantile(0.9)-median))
	ham = slices.DeleteFunc(ham, func(logOdds float64) bool { return logOdds > limit })

	hardest, edge := ham[max(0, len(ham)-max(minEdge, int(edgeShare*float64(len(ham))))):], 0.0
	for _, logOdds := range hardest {
		edge += logOdds / float64(len(hardest))
	}
	if edge >= 0 {
		return max(minCaution, edge-freeReach)
	}
	narrowness := min(1, (edge/median-wideGap)/(narrowGap-wideGap))
	return max(minCaution, narrowness*min(maxGapCaution, gapCaution*sharpness))
}

// caution returns the most that is taken off the log odds of spam.
func (c *counts) caution() float64 {
	if c.IsTextbook() {
		return 0
	}
	spam := c.Classes.Named(Spam)
	drift := float64(spam.Missed-c.Classes.Named(Ham).Corrected) / float64(c.documents-spam.Documents+1)
	return max(c.Caution, min(maxDrift, driftSlope*drift))
}

// discount returns what is taken off these log odds: all of the caution where they
// would still make spam, and less down to nothing at the boundary. So it changes
// no label, and no verdict of ham.
func discount(logOdds, caution float64) float64 {
	return caution * min(1, max(0, logOdds/(logit(defaultSpamCutoff)+caution)))
}
