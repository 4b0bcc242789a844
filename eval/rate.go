package eval

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mathext"
)

// credibility is the probability that a credible interval holds the true rate.
const credibility = 0.95

// A Share is a fraction from 0 to 1, which prints as a percentage.
type Share float64

// String gives two significant digits of the distance from 0% or 100%, and at
// least one decimal, so that a rare error never rounds away.
func (s Share) String() string {
	percent := 100 * float64(s)
	distance := min(percent, 100-percent)
	decimals := 0
	if distance > 0 {
		decimals = min(max(1, 1-int(math.Floor(math.Log10(distance)))), 10)
	}
	return strconv.FormatFloat(percent, 'f', decimals, 64) + "%"
}

// shareOf returns 0 for a share of nothing.
func shareOf(count, total int) Share { return Share(count) / Share(max(1, total)) }

// A Rate is how often something happened, with a 95% credible interval for how
// often it will: that of the Beta posterior from a uniform prior.
type Rate struct {
	Count int   `json:"count"`
	Total int   `json:"total"`
	Rate  Share `json:"rate"` // Count / Total
	Mean  Share `json:"mean"` // of the posterior: the chance that it happens next time
	Low   Share `json:"low"`
	High  Share `json:"high"`
}

func newRate(count, total int) Rate {
	b := posterior(float64(count), float64(total))
	low, high := b.interval()
	return Rate{count, total, shareOf(count, total), b.mean(), low, high}
}

// String gives the counts, the rate and the interval.
func (r Rate) String() string {
	return fmt.Sprintf("%v (%d of %d; %v to %v)", r.Rate, r.Count, r.Total, r.Low, r.High)
}

// A beta is a belief about a rate.
type beta struct{ yes, no float64 }

// posterior returns the belief that a uniform one becomes.
func posterior(count, total float64) beta { return beta{1, 1}.update(count, total) }

func (b beta) update(count, total float64) beta { return beta{b.yes + count, b.no + total - count} }

func (b beta) mean() Share { return Share(b.yes / (b.yes + b.no)) }

// below returns the probability that the rate is less than limit.
func (b beta) below(limit float64) float64 { return mathext.RegIncBeta(b.yes, b.no, limit) }

// interval leaves the same probability out on each side, but reaches to 0 for
// what has never happened, and to 1 for what always has.
func (b beta) interval() (low, high Share) {
	const tail = (1 - credibility) / 2
	low, high = 0, 1
	if b.yes > 1 {
		low = Share(mathext.InvRegIncBeta(b.yes, b.no, tail))
	}
	if b.no > 1 {
		high = Share(mathext.InvRegIncBeta(b.yes, b.no, 1-tail))
	}
	return low, high
}
