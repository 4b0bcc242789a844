package eval

import (
	"cmp"
	"slices"
)

// A point is a place on a curve.
type point struct{ x, y float64 }

// An roc is the trade between a class's two errors as the cutoff falls: x is
// the share of other documents taken for the class, and y the share of its own
// that are missed. It runs from (0, 1) to (1, 0).
type roc []point

// roc returns nil unless some documents are of the class and some are not.
func (r *Run) roc(class string) roc {
	ranks := make([]rank, len(r.Scores))
	for i, s := range r.Scores {
		ranks[i] = rank{s.logOddsOf(class), s.Truth == class}
	}
	return rocOf(ranks)
}

type rank struct {
	score    float64
	positive bool
}

func rocOf(ranks []rank) roc {
	slices.SortFunc(ranks, func(a, b rank) int { return cmp.Compare(b.score, a.score) })
	curve := roc{{}}
	var at point // as counts of the other documents and of its own
	for i, r := range ranks {
		if r.positive {
			at.y++
		} else {
			at.x++
		}
		if i+1 == len(ranks) || ranks[i+1].score != r.score { // ties pass a cutoff together
			curve = append(curve, at)
		}
	}
	if at.x == 0 || at.y == 0 {
		return nil
	}
	for i, p := range curve {
		curve[i] = point{p.x / at.x, 1 - p.y/at.y}
	}
	return curve
}

func (c roc) areaAbove() (area Share) {
	for i := 1; i < len(c); i++ {
		area += Share((c[i].x - c[i-1].x) * (c[i].y + c[i-1].y) / 2)
	}
	return area
}
