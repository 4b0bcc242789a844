package eval

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"
)

const (
	calibrationBins = 10

	// minExpected is how many documents a group must be expected to get right,
	// and to get wrong, for its χ² term to follow that distribution.
	minExpected = 5
)

// Calibration compares the probability that documents' labels were given with
// how often they were right.
type Calibration struct {
	// Error is the expected calibration error: the mean gap between the two in
	// the Bins, weighted by their documents.
	Error Share `json:"error"`

	// ChiSquared is Pearson's statistic for the numbers right and wrong, over
	// bins that are pooled until both are expected to be 5 or more. PValue is
	// the chance of one so large from true probabilities. With too few
	// documents for a test, DegreesOfFreedom is 0 and PValue is 1.
	ChiSquared       float64 `json:"chi_squared"`
	DegreesOfFreedom int     `json:"degrees_of_freedom"`
	PValue           float64 `json:"p_value"`

	Bins []Bin `json:"bins"` // those of the ten that have documents
}

// A Bin has the documents whose label's probability lay in one tenth of the range.
type Bin struct {
	From      Share `json:"from"`
	To        Share `json:"to"`
	Predicted Share `json:"predicted"` // their mean probability
	Observed  Rate  `json:"observed"`  // how many were right
}

// A group counts documents, those that were right, and those expected to be.
type group struct {
	documents, right int
	expected         float64
}

func (g group) plus(h group) group {
	return group{g.documents + h.documents, g.right + h.right, g.expected + h.expected}
}

func (g group) testable() bool {
	return min(g.expected, float64(g.documents)-g.expected) >= minExpected
}

func calibrationOf(scores []Score) Calibration {
	var bins [calibrationBins]group
	for _, s := range scores {
		one := group{documents: 1, expected: math.Exp(s.LogProbability(s.Label))}
		if s.Label == s.Truth {
			one.right = 1
		}
		bin := &bins[min(int(one.expected*calibrationBins), calibrationBins-1)]
		*bin = bin.plus(one)
	}
	var c Calibration
	for i, g := range bins {
		if g.documents > 0 {
			c.Error += Share(math.Abs(float64(g.right)-g.expected) / float64(len(scores)))
			c.Bins = append(c.Bins, Bin{
				From: shareOf(i, calibrationBins), To: shareOf(i+1, calibrationBins),
				Predicted: Share(g.expected / float64(g.documents)), Observed: newRate(g.right, g.documents),
			})
		}
	}
	c.ChiSquared, c.DegreesOfFreedom, c.PValue = chiSquared(bins[:])
	return c
}

// chiSquared gives each pool a degree of freedom, since the probabilities were
// not fitted to the documents that test them.
func chiSquared(bins []group) (statistic float64, freedom int, p float64) {
	var pools []group
	var open group
	for _, g := range bins {
		open = open.plus(g)
		if open.testable() {
			pools, open = append(pools, open), group{}
		}
	}
	if len(pools) == 0 {
		return 0, 0, 1
	}
	pools[len(pools)-1] = pools[len(pools)-1].plus(open)
	for _, g := range pools {
		gap := float64(g.right) - g.expected
		statistic += gap*gap/g.expected + gap*gap/(float64(g.documents)-g.expected)
	}
	return statistic, len(pools), mathext.GammaIncRegComp(float64(len(pools))/2, statistic/2)
}

// String gives the error, and the test if there were documents enough for one.
func (c Calibration) String() string {
	switch {
	case c.DegreesOfFreedom == 0:
		return fmt.Sprintf("%v (too few doubtful documents for a χ² test)", c.Error)
	case c.PValue < 0.001:
		return fmt.Sprintf("%v (χ² %.1f, df %d, p < 0.001)", c.Error, c.ChiSquared, c.DegreesOfFreedom)
	}
	return fmt.Sprintf("%v (χ² %.1f, df %d, p = %.3f)", c.Error, c.ChiSquared, c.DegreesOfFreedom, c.PValue)
}
