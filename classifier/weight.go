package classifier

import (
	"math"
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// This file decides what a document adds to the counts.

const (
	minWeight = 0.01 // less is not added

	// A zone's weight falls with (its features + lengthOffset) / typicalLength.
	typicalLength = 300
	lengthOffset  = 20

	// Evidence is tempered by a power of (documents a class + fewDocuments) / manyDocuments.
	fewDocuments  = 10
	manyDocuments = 1000

	extraWeight    = 0.5 // the most that one correction adds
	extraSteps     = 5   // in which it is added
	maxCorrections = 20  // that count for one document
)

// A learner adds documents to its scorer's own state, which has all the classes
// of any base. Refits and single documents take the same steps.
type learner struct {
	*scorer
	model  *store.Model
	loaded store.Reading // of the record that was last loaded
	p      []float64     // by class
	rivals []int
}

// load returns a stored reading, which is valid until the next call.
func (l *learner) load(packed []byte) *store.Reading {
	l.loaded.Load(packed)
	return l.loaded.Restrict(l.own.Reading)
}

// chooseWeights fills in a document's weights, and returns its evidence under the
// default method. Progress is the share of a refit that is done.
func (l *learner) chooseWeights(r *store.Record, reading *store.Reading, progress float64) (e *evidence) {
	l.use(l.own, l.base)
	if !l.IsTextbook() {
		e = l.weigh(reading)
	}
	for zone := range store.Zones {
		switch {
		case !l.teaches(r, reading, zone):
			r.Weights[zone] = nil
		case l.IsTextbook():
			r.Weights[zone] = []store.Cell{store.NewCell(0, int(r.Class), 1)}
		default:
			r.Weights[zone] = l.weights(r, zone, e, 1-l.Method.Decay*progress)
		}
	}
	return e
}

// teaches reports whether a zone of a document is learned. Whoever forwards spam
// did not write it, so their header is not blamed.
func (l *learner) teaches(r *store.Record, reading *store.Reading, zone int) bool {
	forwardedSpam := zone == store.Header && reading.Forwards && l.Classes[r.Class].Name == Spam
	return len(reading.Counted(zone)) > 0 && !forwardedSpam
}

// add counts a document and its weights, or with a sign of -1 takes them away.
func (l *learner) add(r *store.Record, reading *store.Reading, sign int32) {
	l.own.Count(r, int(sign))
	l.own.AddWeights(r, reading, sign)
}

// weights returns what a document adds to each of a zone's features: its
// surprise for its class, and against each close rival that rival's part in it.
// Each zone is judged mostly alone, or an easy header would keep the body from
// being learned.
func (l *learner) weights(r *store.Record, zone int, e *evidence, rate float64) []store.Cell {
	m, classes := &l.Method, len(l.Classes)
	if classes < 2 {
		return nil
	}
	// With few documents a class, all are counted about alike, which is the
	// better estimate from little data.
	temper := math.Pow((float64(l.documents)/float64(classes)+fewDocuments)/manyDocuments, m.Growth)
	l.p = l.p[:0]
	for c := range classes {
		l.p = append(l.p, l.bias(zone, c)+temper*(e[zone].of[c]+m.Joint*e[1-zone].of[c]))
	}
	l.p[r.Class] -= m.Margin
	normalise(l.p)
	noise := m.Noise
	// A correction is sure of the message, but not that its sender is to blame.
	if r.Corrections > 0 && zone == store.Body {
		noise = 0
	}
	weight := rate * surprise(l.p[r.Class], noise, classes) * l.lengthFactor(e[zone].features+e[zone].others)
	if weight < minWeight {
		return nil
	}
	return l.spread(weight, int(r.Class), l.p)
}

// surprise returns how much a document whose label had probability p should be
// counted: the probability of the label after seeing it, less that before.
func surprise(p, noise float64, classes int) float64 {
	if noise == 0 {
		return 1 - p
	}
	right := p * (1 - noise)
	return right/(right+(1-p)*noise/float64(classes-1)) - p
}

// lengthFactor makes the features of a short document count for more.
func (l *learner) lengthFactor(features float64) float64 {
	return math.Pow(typicalLength/(features+lengthOffset), l.Method.Length)
}

// spread returns the cells of a weight for a class, and against its rivals in
// proportion to their probabilities.
func (l *learner) spread(weight float64, class int, p []float64) []store.Cell {
	cell := func(column int, weight float64) store.Cell {
		return store.NewCell(0, column, int32(math.Round(weight*l.Method.Unit)))
	}
	if len(p) <= 2 {
		return []store.Cell{cell(class, weight)}
	}
	rivals, all := l.likeliest(p, class), 0.0
	for c := range p {
		if c != class && (!l.Method.Balanced || slices.Contains(rivals, c)) {
			all += p[c]
		}
	}
	cells := append(make([]store.Cell, 0, 1+len(rivals)), cell(class, weight))
	for _, c := range rivals {
		if against := weight * p[c] / all; against >= minWeight {
			cells = append(cells, cell(len(p)+c, against))
		}
	}
	slices.Sort(cells)
	return cells
}

// likeliest returns the rivals of a class, which are valid until the next call.
func (l *learner) likeliest(p []float64, class int) []int {
	l.rivals = l.rivals[:0]
	for c := range p {
		place := len(l.rivals)
		for place > 0 && p[c] > p[l.rivals[place-1]] {
			place--
		}
		if c != class && place < l.Method.Rivals {
			l.rivals = slices.Insert(l.rivals[:min(len(l.rivals), l.Method.Rivals-1)], place, c)
		}
	}
	return l.rivals
}

// reinforce adds up to the extra weight of some corrections, until the document's
// label is its verdict. It reports whether it added any.
func (l *learner) reinforce(r *store.Record, reading *store.Reading, corrections int32) (added bool) {
	anonymous := *reading // its verdict must hold whether or not its sender stays trusted
	anonymous.Sender = 0
	for range corrections * extraSteps {
		l.use(l.own, l.base)
		if l.IsTextbook() || len(l.Classes) < 2 {
			break
		}
		result, _ := l.judge(&anonymous, nil) // only a prior can fail it
		if result.best == int(r.Class) && result.LogOdds() >= result.threshold {
			break
		}
		l.p = append(l.p[:0], result.scores()...)
		normalise(l.p)
		for zone := range store.Zones {
			if features := reading.Counted(zone); l.teaches(r, reading, zone) {
				extra := l.spread(extraWeight/extraSteps*max(1, l.lengthFactor(float64(len(features)))), int(r.Class), l.p)
				l.own.Add(zone, features, extra, 1)
				r.Weights[zone], added = store.Merge(nil, r.Weights[zone], extra), true
			}
		}
	}
	return added
}
