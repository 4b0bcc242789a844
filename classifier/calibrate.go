package classifier

import "math"

const (
	// calibrationSize is how many documents' scores the calibration is fitted to.
	calibrationSize = 3000

	// With few documents, these hold Sharpness near the method's and Shift near 0.
	sharpnessPrior = 5
	shiftPrior     = 5
)

// A calibration collects the raw scores that documents had before they were
// learned, and fits the two numbers that make them honest probabilities.
type calibration struct {
	classes int
	gaps    []float64 // for each document, each rival's score less its own class's
	second  []bool    // whether its class is the second
}

func (c *calibration) add(s *scorer, class int) {
	c.classes, c.second = len(s.summary.Classes), append(c.second, class == 1)
	own := s.rawScore(class)
	for rival := range c.classes {
		if rival != class {
			c.gaps = append(c.gaps, s.rawScore(rival)-own)
		}
	}
}

// loss is minus the log posterior of a sharpness and a shift. A share of the
// labels is taken to be random, so that wrong ones cannot make the model timid.
func (c *calibration) loss(m *method, sharpness, shift float64) float64 {
	stray := math.Log(sharpness / m.sharp)
	loss, rivals, product := sharpnessPrior*stray*stray+shiftPrior*shift*shift, c.classes-1, 1.0
	for i, second := range c.second {
		against, offset := 0.0, shift
		if second {
			offset = -shift
		}
		for _, gap := range c.gaps[i*rivals : (i+1)*rivals] {
			against += math.Exp(sharpness*gap + offset)
		}
		p := 1 / (1 + against)
		if product *= p*(1-m.outlier) + (1-p)*m.outlier/float64(rivals); product < 1e-200 {
			loss, product = loss-math.Log(product), 1
		}
	}
	return loss - math.Log(product)
}

func (c *calibration) fit(m *method) (sharpness, shift float64) {
	if c.classes < 2 {
		return m.sharp, 0
	}
	fitSharpness := func() {
		sharpness = math.Exp(minimise(-2, 3.5, func(x float64) float64 { return c.loss(m, math.Exp(x), shift) }))
	}
	if fitSharpness(); c.classes == 2 && m.shifts {
		shift = minimise(-4, 4, func(x float64) float64 { return c.loss(m, sharpness, x) })
		fitSharpness()
	}
	return sharpness, shift
}

// minimise is a golden-section search, to a three-hundredth of the range.
func minimise(lo, hi float64, f func(float64) float64) float64 {
	const ratio = math.Phi - 1
	a, b := hi-ratio*(hi-lo), lo+ratio*(hi-lo)
	fa, fb := f(a), f(b)
	for range 12 {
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
