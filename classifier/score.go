package classifier

import (
	"math"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/tokenize"
)

// This file is the formula. The likelihood of a feature under a column is
//
//	P(f | column) = (count + α) / (column's total + α × vocabulary)
//
// A class's evidence from a zone is the sum, over the known features, of
// log P(f | for the class), less log P(f | against it) in the default method,
// times the zone's scale. Its score is its log prior plus that evidence.

// logLikelihoods sums log P(f | column) over the features that have cells,
// for each column, into s.sums. It returns the number of those features.
func (s *scorer) logLikelihoods(zone tokenize.Zone, cells []counts.Cell) (known int) {
	// Dividing through by α makes an absent count a factor of 1, so only the
	// cells matter. They are multiplied, and the log is taken once.
	perAlpha := 1 / (s.smoothing * s.method.zones[zone].smoothing * s.method.unit)
	sums, products := s.sums, &s.products
	for column := range sums {
		sums[column], products[column] = 0, 1
	}
	last := -1
	for _, c := range cells {
		product := products[c.Column()] * (1 + float64(c.Count())*perAlpha)
		if product > 1e280 && c.Column() < len(sums) {
			sums[c.Column()] += math.Log(product)
			product = 1
		}
		products[c.Column()] = product
		known += min(1, c.Position()-last)
		last = c.Position()
	}
	vocabulary := float64(s.summary.Extent.Vocabulary[zone])
	for column, total := range s.summary.Columns[zone] {
		if known > 0 {
			sums[column] += math.Log(products[column]) - float64(known)*math.Log(float64(total.Total)*perAlpha+vocabulary)
		}
		if math.IsNaN(sums[column] - sums[column]) {
			sealed.Fail("its counts are impossible")
		}
	}
	return known
}

// classEvidence turns s.sums into each class's evidence.
func (s *scorer) classEvidence(evidence []float64, scale float64) {
	for c := range evidence {
		switch classes := len(evidence); {
		case s.method.textbook:
			evidence[c] = s.sums[c]
		case classes <= 2: // each difference is taken twice, once for each class
			evidence[c] = scale * (s.sums[c] - s.sums[classes-1-c]) / 2
		default:
			evidence[c] = scale * (s.sums[c] - s.sums[classes+c])
		}
	}
}

// weigh fills s.evidence and s.known for a document.
func (s *scorer) weigh(features *tokenize.Features) {
	for zone := range tokenize.Zones {
		s.known[zone] = s.logLikelihoods(zone, s.gather(features[zone]))
		s.classEvidence(s.evidence[zone], s.method.scale(zone, len(features[zone]), s.known[zone]))
	}
}

// bias returns the part of a class's raw score that no feature gives. The
// default method uses the class's share of weights. It differs from the log
// prior by a constant, which is counted as part of the Bayes factor.
func (s *scorer) bias(zone tokenize.Zone, class int) float64 {
	if s.method.textbook {
		return s.logPrior(class)
	}
	return s.method.share * math.Log(float64(s.summary.Columns[zone][class].Weight)/s.method.unit+1)
}

// logPrior returns the log of a class's Laplace-smoothed share of documents.
func (s *scorer) logPrior(class int) float64 {
	return math.Log(float64(s.summary.Classes[class].Documents+1) / float64(s.documents+len(s.summary.Classes)))
}

// rawScore returns a class's score for the weighed document, before calibration.
func (s *scorer) rawScore(class int) float64 {
	return s.bias(tokenize.Body, class) + s.evidence[tokenize.Body][class] + bounded(s.evidence[tokenize.Header][class])
}

// scores fills in each class's log posterior, up to a constant.
func (s *scorer) scores(scores []float64) {
	for class := range scores {
		scores[class] = s.summary.Sharpness * s.rawScore(class)
	}
	if len(scores) == 2 {
		scores[1] += s.summary.Shift
	}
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
	total := logSumExp(scores, -1)
	for i, x := range scores {
		scores[i] = math.Exp(x - total)
	}
}
