package classifier

import (
	"cmp"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/ledger"
	"github.com/chaff/chaff/tokenize"
)

// A learner adds documents to a state, one step each. Refits and single
// documents take the same steps.
type learner struct {
	*scorer
	own, base *state // own has all of base's classes
	rivals    []int
}

// step decides what a document weighs, and adds it. It leaves the scorer with
// the document as weighed before it was learned.
func (l *learner) step(r *ledger.Record, features *tokenize.Features) {
	l.aim(l.own, l.base)
	if !l.method.textbook {
		l.weigh(features)
	}
	for zone := range tokenize.Zones {
		r.Weights[zone] = l.weights(r, zone, len(features[zone]))
	}
	l.own.count(r, 1)
}

// commit adds the weights that step has chosen.
func (l *learner) commit(r *ledger.Record, features *tokenize.Features) {
	for zone := range tokenize.Zones {
		l.own.add(zone, features[zone], r.Weights[zone], 1)
	}
}

// weights returns what a document adds to each of a zone's features: its
// surprise for its class, and against each close rival that rival's part in it.
// Each zone is judged mostly alone, or an easy header would keep the body from
// being learned.
func (l *learner) weights(r *ledger.Record, zone tokenize.Zone, features int) []counts.Cell {
	m, p, class := l.method, l.spare, int(r.Class)
	switch {
	case features == 0:
		return nil
	case m.textbook:
		return []counts.Cell{counts.NewCell(0, class, 1)}
	case len(p) < 2:
		return nil
	}
	temper := m.temper(l.documents, len(p))
	for c := range p {
		p[c] = l.bias(zone, c) + temper*(l.evidence[zone][c]+m.joint*l.evidence[1-zone][c])
	}
	normalise(p)
	noise := m.noise
	if r.Corrections > 0 {
		noise = 0
	}
	weight := surprise(p[class], noise, len(p)) * m.lengthFactor(features)
	if weight < minWeight {
		return nil
	}
	return l.spread(weight, class, p)
}

// spread returns the cells of a weight for a class, and against its rivals in
// proportion to their probabilities.
func (l *learner) spread(weight float64, class int, p []float64) []counts.Cell {
	cell := func(column int, weight float64) counts.Cell {
		return counts.NewCell(0, column, int32(math.Round(weight*l.method.unit)))
	}
	if len(p) <= 2 {
		return []counts.Cell{cell(class, weight)}
	}
	l.rivals = l.rivals[:0]
	all := 0.0
	for c := range p {
		if c != class {
			l.rivals, all = append(l.rivals, c), all+p[c]
		}
	}
	slices.SortStableFunc(l.rivals, func(a, b int) int { return cmp.Compare(p[b], p[a]) })
	cells := append(make([]counts.Cell, 0, 1+maxRivals), cell(class, weight))
	for _, c := range l.rivals[:min(len(l.rivals), maxRivals)] {
		if against := weight * p[c] / all; against >= minWeight {
			cells = append(cells, cell(len(p)+c, against))
		}
	}
	slices.Sort(cells)
	return cells
}

// holds reports whether the document's scores give its label as the verdict.
func (l *learner) holds(r *ledger.Record, features *tokenize.Features) bool {
	l.aim(l.own, l.base)
	if l.method.textbook || len(l.summary.Classes) < 2 {
		return true
	}
	result, _ := l.judge(features, l.own, l.base, nil) // only a prior can fail it
	return result.best == int(r.Class) && result.LogOdds() >= result.threshold
}

// insist adds up to the extra weight of some corrections, until the document's
// verdict holds. It reports whether it added any.
func (l *learner) insist(r *ledger.Record, features *tokenize.Features, corrections int32) (added bool) {
	for range corrections * extraSteps {
		if l.holds(r, features) {
			break
		}
		l.scores(l.spare)
		normalise(l.spare)
		for zone := range tokenize.Zones {
			if n := len(features[zone]); n > 0 {
				extra := l.spread(extraWeight/extraSteps*max(1, l.method.lengthFactor(n)), int(r.Class), l.spare)
				l.own.add(zone, features[zone], extra, 1)
				r.Weights[zone], added = counts.Merge(nil, r.Weights[zone], extra), true
			}
		}
	}
	return added
}
