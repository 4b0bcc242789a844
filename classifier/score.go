package classifier

import (
	"math"
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// This file is the formula. For the default method it is
//
//	P(f | column) = (count + α) / (column's total + α × vocabulary)
//	evidence(c)   = gain / (length + offset)^power × Σ [ln P(f | for c) − ln P(f | against c)]
//	header(c)     = bound/2 × tanh(weight × the header's evidence / (bound/2))
//	raw(c)        = bias(c) + the body's evidence + header(c)
//	score(c)      = sharpness × raw(c) + shift
//
// The sum is over a zone's known features, and product.go works it out. The third
// line is the header's bound, and the last is the calibration. A text has its grams in
// place of a header, and they have no bound. The textbook's evidence is Σ ln P(f | c),
// and its bias the log prior.
//
// The score of spam is then lowered by its sender's credit (sender.go) and by the
// model's caution (caution.go).

// A scorer scores documents against some counts. It holds buffers, and serves
// one goroutine at a time.
type scorer struct {
	counts
	gatherer
	product
	evidence evidence

	names  []string // of the classes; replaced, and never changed
	spare  []float64
	viewed []store.Feature
	shares [store.Zones]logMemo // by class
}

// The evidence of a document is what each of its zones says for each class.
type evidence [store.Zones]struct {
	of              []float64
	features, known float64
	others          float64 // what the other zone adds to its length
}

// weigh returns the evidence of what is learned of a document, which is valid
// until the next call.
func (s *scorer) weigh(reading *store.Reading) *evidence {
	s.weighHeader(reading)
	s.weighBody(reading.Counted(store.Body))
	return &s.evidence
}

// weighBody fills in the body's evidence, and returns the cells that gave it.
func (s *scorer) weighBody(features []store.Feature) []store.Cell {
	e, rows := &s.evidence[store.Body], s.gatherRows(&s.counts, features)
	sums, known := s.logLikelihoods(store.Body, rows)
	e.features, e.known = float64(len(features)), float64(known)
	e.of = s.contrast(e.of[:0], sums, s.scale(store.Body, e.features, e.known))
	return rows.Cells
}

// weighHeader fills in the header's evidence, and comes before weighBody. Each of a
// message's traits counts as several features, since one would be lost among hundreds.
func (s *scorer) weighHeader(reading *store.Reading) {
	features, weight := reading.Features[store.Header], s.Method.TraitWeight
	e := &s.evidence[store.Header]
	e.others = s.Method.Other * float64(len(reading.Features[store.Body]))
	s.evidence[store.Body].others = s.Method.Other * float64(len(features))
	plain := len(features) - reading.Traits
	traitSums, knownTraits := s.logLikelihoods(store.Header, s.gatherRows(&s.counts, features[plain:]))
	s.spare = append(s.spare[:0], traitSums...)
	sums, known := s.logLikelihoods(store.Header, s.gatherRows(&s.counts, features[:plain]))
	for column, sum := range s.spare {
		sums[column] += weight * sum
	}
	e.features, e.known = float64(plain)+weight*float64(reading.Traits), float64(known)+weight*float64(knownTraits)
	e.of = s.contrast(e.of[:0], sums, s.scale(store.Header, e.features, e.known))
}

// score fills in each class's log posterior, up to a constant.
func (s *scorer) score(scores []float64, e *evidence) {
	for class := range scores {
		scores[class] = s.Sharpness * s.raw(class, e)
	}
	if s.Shift != 0 {
		scores[s.shifted] += s.Shift
	}
}

// raw returns a class's score before calibration.
func (s *scorer) raw(class int, e *evidence) float64 {
	return s.bias(store.Body, class) + e[store.Body].of[class] + s.bounded(e[store.Header].of[class])
}

// contrast appends each class's evidence, given the sums of the columns.
func (s *scorer) contrast(dst, sums []float64, scale float64) []float64 {
	classes := len(s.Classes)
	if s.IsTextbook() {
		return append(dst, sums...)
	}
	for class := range classes {
		against := classes + class
		if classes <= 2 {
			against = classes - 1 - class
		}
		dst = append(dst, scale*(sums[class]-sums[against]))
	}
	return dst
}

// scale returns the factor of a zone's sum. Dividing by the length keeps a long
// document from buying certainty with correlated words.
func (s *scorer) scale(zone int, features, known float64) float64 {
	if s.IsTextbook() {
		return 1
	}
	z := s.Method.Zones[zone]
	length := known + s.Method.Unknown*(features-known) + s.evidence[zone].others
	scale := z.Gain / math.Pow(length+z.Offset, 1-s.Method.Slack)
	if s.paired { // each difference is taken twice, once for each class
		return scale / 2
	}
	return scale
}

// bounded weighs a header's evidence, so that no header can outvote a clear body.
func (s *scorer) bounded(evidence float64) float64 {
	half := s.Method.HeaderBound / 2
	if half == 0 {
		return evidence * s.Method.HeaderWeight
	}
	return half * math.Tanh(evidence*s.Method.HeaderWeight/half)
}

// bias returns the part of a class's raw score that no feature gives. The
// default method uses the class's share of weights. It differs from the log
// prior by a constant, which is counted as part of the Bayes factor.
func (s *scorer) bias(zone, class int) float64 {
	if s.IsTextbook() {
		return s.logPrior(class)
	}
	return s.Method.Share * s.shares[zone].log(class, float64(s.Columns[zone][class].Weight)/s.Method.Unit+1)
}

// logPrior returns the log of a class's Laplace-smoothed share of documents.
func (s *scorer) logPrior(class int) float64 {
	return math.Log(float64(s.Classes[class].Documents+1) / float64(s.documents+len(s.Classes)))
}

// logSumExp is the normaliser. It leaves out the score at skip, if there is one.
func logSumExp(scores []float64, skip int) float64 {
	top := math.Inf(-1)
	for i, x := range scores {
		if i != skip {
			top = max(top, x)
		}
	}
	sum := 0.0
	for i, x := range scores {
		if i != skip {
			sum += math.Exp(x - top)
		}
	}
	return top + math.Log(sum)
}

// normalise turns scores into probabilities.
func normalise(scores []float64) {
	top, total := slices.Max(scores), 0.0
	for i, x := range scores {
		scores[i] = math.Exp(x - top)
		total += scores[i]
	}
	for i := range scores {
		scores[i] /= total
	}
}
