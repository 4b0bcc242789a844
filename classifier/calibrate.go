package classifier

import (
	"math"
	"slices"

	"github.com/chaff/chaff/internal/machine"
	"github.com/chaff/chaff/internal/store"
)

const (
	// calibrationSize is how many documents' scores the calibration is fitted to.
	calibrationSize = 3000

	// The first part in so many of the documents met too poor a model to be among them.
	warmUpDivisor = 4

	// With few documents, these hold Sharpness and Shift near the first guess.
	sharpnessPrior = 5
	shiftPrior     = 5

	// The ranges that are searched.
	minLogSharpness, maxLogSharpness = -2, 3.5
	maxShift                         = 4
)

// A calibration collects the raw scores that documents had before they were
// learned, and fits the two numbers that make them honest probabilities.
type calibration struct {
	classes int
	gaps    []float64 // for each document, each rival's score less its own class's
	truths  []int     // its class
	odds    []float64 // scratch space
}

// add adds a document of a class, with the raw score that it had for each.
func (c *calibration) add(scores []float64, class int) {
	c.classes, c.truths = len(scores), append(c.truths, class)
	for rival, score := range scores {
		if rival != class {
			c.gaps = append(c.gaps, score-scores[class])
		}
	}
}

// loss is minus the log likelihood of a sharpness and a shift. A share of the
// labels is taken to be random, so that wrong ones cannot make the model timid.
func (c *calibration) loss(outliers, sharpness, shift float64) float64 {
	const minProduct = 1e-200
	loss, rivals, product := 0.0, c.classes-1, 1.0
	for _, against := range c.oddsAgainst(sharpness, shift) {
		p := 1 / (1 + against)
		product *= p*(1-outliers) + (1-p)*outliers/float64(rivals)
		if product < minProduct {
			loss, product = loss-math.Log(product), 1
		}
	}
	return loss - math.Log(product)
}

// oddsAgainst returns the odds against each document's class, valid until the next call.
func (c *calibration) oddsAgainst(sharpness, shift float64) []float64 {
	const (
		piece      = 20_000 // gaps, which are worth a core
		negligible = -16    // log odds
	)
	c.odds = slices.Grow(c.odds[:0], len(c.truths))[:len(c.truths)]
	rivals, pieces := c.classes-1, 1+len(c.gaps)/piece
	machine.Spread(machine.Cores(), pieces, func(_, n int) {
		for i := n * len(c.odds) / pieces; i < (n+1)*len(c.odds)/pieces; i++ {
			against, offset := 0.0, shift
			if c.truths[i] == 1 {
				offset = -shift
			}
			for _, gap := range c.gaps[i*rivals : (i+1)*rivals] {
				if logOdds := sharpness*gap + offset; logOdds > negligible {
					against += math.Exp(logOdds)
				}
			}
			c.odds[i] = against
		}
	})
	return c.odds
}

// fit returns the most probable sharpness and shift, given a first guess.
func (c *calibration) fit(m *store.Method, guessSharpness, guessShift float64) (sharpness, shift float64) {
	if c.classes < 2 {
		return guessSharpness, guessShift
	}
	loss := func(sharpness, shift float64) float64 {
		a, b := math.Log(sharpness/guessSharpness), shift-guessShift
		return sharpnessPrior*a*a + shiftPrior*b*b + c.loss(m.Outliers, sharpness, shift)
	}
	bestSharpness := func(shift float64) float64 {
		return math.Exp(minimise(minLogSharpness, maxLogSharpness, func(x float64) float64 { return loss(math.Exp(x), shift) }))
	}
	sharpness = bestSharpness(guessShift)
	if c.classes > 2 || !m.Shifts {
		return sharpness, 0
	}
	shift = minimise(-maxShift, maxShift, func(x float64) float64 { return loss(sharpness, x) })
	return bestSharpness(shift), shift
}

// mistaken returns the calibrated log odds of a class for each document of another.
func (c *calibration) mistaken(class int, sharpness, shift float64) (logOdds []float64) {
	var scores []float64
	for i, truth := range c.truths {
		if truth == class || c.classes < 2 {
			continue
		}
		scores = slices.Insert(append(scores[:0], c.gaps[i*(c.classes-1):][:c.classes-1]...), truth, 0)
		for j := range scores {
			scores[j] *= sharpness
		}
		scores[1] += shift
		logOdds = append(logOdds, scores[class]-logSumExp(scores, class))
	}
	return logOdds
}

// minimise is a golden-section search, to a three-hundredth of the range.
func minimise(lo, hi float64, f func(float64) float64) float64 {
	const ratio, steps = math.Phi - 1, 12
	a, b := hi-ratio*(hi-lo), lo+ratio*(hi-lo)
	fa, fb := f(a), f(b)
	for range steps {
		if fa < fb {
			hi, b, fb = b, a, fa
			a = hi - ratio*(hi-lo)
			fa = f(a)
		} else {
			lo, a, fa = a, b, fb
			b = lo + ratio*(hi-lo)
			fb = f(b)
		}
	}
	return (a + b) / 2
}
