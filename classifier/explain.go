package classifier

import (
	"cmp"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/tokenize"
)

// An Explanation accounts for a Result. All its numbers are natural logs of
// odds of Label against the other classes, so that
//
//	LogOdds() = PriorLogOdds + LogBayesFactor
//	LogBayesFactor = Baseline + the sum of the Contributions
type Explanation struct {
	Result
	PriorLogOdds   float64
	LogBayesFactor float64

	// Baseline is the part of the Bayes factor that every document gets. It
	// is 0 for the textbook method with two classes.
	Baseline float64

	// Contributions has every known feature, from the strongest for Label to
	// the strongest against it.
	Contributions []Contribution
	Unknown       int // features that the model has no counts for
}

// A Contribution is what one feature adds to the log odds.
type Contribution struct {
	Feature string // as text; empty if the document was a digest
	LogOdds float64
}

// Strength names the size of the Bayes factor, for Label or against it:
// slight under 3, moderate to 10, strong to 100, and then decisive.
func (e Explanation) Strength() string {
	switch factor := math.Exp(math.Abs(e.LogBayesFactor)); {
	case factor < 3:
		return "slight"
	case factor <= 10:
		return "moderate"
	case factor <= 100:
		return "strong"
	}
	return "decisive"
}

// Explain is Classify with the reasons.
func (m *Model) Explain(doc Document, priors ...Prior) (e Explanation, err error) {
	w := m.worker()
	defer m.workers.Put(w)
	features, names, err := w.tokenizer.Describe(doc)
	if err != nil {
		return e, err
	}
	err = m.read(func(own, base *state) error {
		s := &w.scorer
		s.aim(own, base)
		if e.Result, err = s.judge(&features, own, base, priors); err != nil || len(e.classes) < 2 {
			return err
		}
		logs, _ := s.logPriors(priors) // judge has accepted them
		e.PriorLogOdds = logs[e.best] - logSumExp(logs, e.best)
		e.LogBayesFactor = e.LogOdds() - e.PriorLogOdds
		e.Baseline = e.LogBayesFactor
		for zone := range tokenize.Zones {
			e.Unknown += len(features[zone]) - s.known[zone]
			e.addZone(s, zone, features[zone], names)
		}
		return nil
	})
	slices.SortStableFunc(e.Contributions, func(a, b Contribution) int { return cmp.Compare(b.LogOdds, a.LogOdds) })
	return e, err
}

// addZone scores each feature alone, by the formula that scored them together.
func (e *Explanation) addZone(s *scorer, zone tokenize.Zone, features []tokenize.Feature, names map[tokenize.Feature]string) {
	// The log odds are Label's score less a mean of the others', weighted by
	// their probabilities among themselves, and less a constant.
	scores := e.scores()
	factors, others := make([]float64, len(scores)), logSumExp(scores, e.best)
	for class, evidence := range s.evidence[zone] {
		factors[class] = s.summary.Sharpness
		if class != e.best {
			factors[class] *= -math.Exp(scores[class] - others)
		}
		if zone == tokenize.Header && evidence != 0 { // the bound shrinks all features alike
			factors[class] *= bounded(evidence) / evidence
		}
	}
	scale := s.method.scale(zone, len(features), s.known[zone])
	listed := map[tokenize.Feature]int{}
	for cells := s.gather(features); len(cells) > 0; {
		position := cells[0].Position()
		n := slices.IndexFunc(cells, func(c counts.Cell) bool { return c.Position() != position })
		if n < 0 {
			n = len(cells)
		}
		s.logLikelihoods(zone, cells[:n])
		s.classEvidence(s.spare, scale)
		f := features[position]
		i, ok := listed[f]
		if !ok {
			i, listed[f] = len(e.Contributions), len(e.Contributions)
			e.Contributions = append(e.Contributions, Contribution{Feature: names[f]})
		}
		for class, evidence := range s.spare {
			e.Contributions[i].LogOdds += factors[class] * evidence
			e.Baseline -= factors[class] * evidence
		}
		cells = cells[n:]
	}
}
