package classifier

import (
	"cmp"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/store"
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

	// Text says which text decided: ShownText, OpeningText or DoubtfulText.
	Text string

	// Baseline is the part of the Bayes factor that no feature gives. It is 0 for
	// a text under the textbook method with two classes. Caution is the part of
	// that which allows for ham unlike any learned.
	Baseline, Caution float64

	// Learned is what the model remembers of the document itself. The verdict on
	// one that it has learned says little about others like it.
	Learned Memory

	// Contributions has every known feature of that text and the header, and any
	// credit for its sender, from the strongest for Label to the strongest against it.
	Contributions []Contribution
	Unknown       int // features that the model has no counts for
}

// A Contribution is what one feature adds to the log odds.
type Contribution struct {
	Feature string  `json:"feature"` // as text; empty if the document was a digest
	LogOdds float64 `json:"contribution"`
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
	w := m.borrow()
	defer m.giveBackAfter(doc, w)
	id, err := w.tokenizer.Identity(doc)
	if err != nil {
		return e, err
	}
	reading, names, err := w.tokenizer.ReadNamed(doc)
	if err != nil {
		return e, err
	}
	err = m.read(w, func(s *scorer) error {
		e.Result, err = s.judge((*store.Reading)(reading), priors)
		e.Text, e.Learned = e.view.text, recall(s.own, id)
		if err != nil || len(e.classes) < 2 {
			return err
		}
		logs, _ := s.logPriors(priors) // judge has accepted them
		e.PriorLogOdds = logs[e.best] - logSumExp(logs, e.best)
		e.LogBayesFactor = e.LogOdds() - e.PriorLogOdds
		e.Baseline = e.LogBayesFactor
		e.Caution = e.logOddsIf(e.credit) - e.logOddsIf(e.credit+e.caution)
		if e.credit != 0 {
			e.Contributions = []Contribution{{e.trust.String(), e.LogOdds() - e.logOddsIf(e.credit)}}
			e.Baseline -= e.Contributions[0].LogOdds
		}
		e.addZone(s, store.Body, s.featuresOf(e.view, reading.Features[store.Body]), 0, names)
		e.addZone(s, store.Header, reading.Features[store.Header], reading.Traits, names)
		return nil
	})
	slices.SortStableFunc(e.Contributions, func(a, b Contribution) int { return cmp.Compare(b.LogOdds, a.LogOdds) })
	return e, err
}

// logOddsIf returns the log odds of Label if spam had so much more.
func (r Result) logOddsIf(more float64) float64 {
	r.many = slices.Clone(r.many)
	if spam := slices.Index(r.classes, Spam); spam >= 0 {
		r.scores()[spam] += more
	}
	return r.LogOdds()
}

// addZone scores each feature alone, by the formula that scored them together. The
// last of them are traits.
func (e *Explanation) addZone(s *scorer, zone int, features []store.Feature, traits int, names map[store.Feature]string) {
	// The log odds are Label's score less a mean of the others', weighted by
	// their probabilities among themselves, and less a constant.
	scores, whole := e.scores(), &s.evidence[zone]
	factors, others := make([]float64, len(scores)), logSumExp(scores, e.best)
	for class, evidence := range whole.of {
		factors[class] = s.Sharpness
		if class != e.best {
			factors[class] *= -math.Exp(scores[class] - others)
		}
		if zone == store.Header && evidence != 0 { // the bound shrinks all features alike
			factors[class] *= s.bounded(evidence) / evidence
		}
	}
	e.Unknown += len(features)
	scale, listed := s.scale(zone, whole.features, whole.known), map[store.Feature]int{}
	var alone []float64
	for cells := s.gather(&s.counts, features); len(cells) > 0; {
		position := cells[0].Position()
		n := slices.IndexFunc(cells, func(c store.Cell) bool { return c.Position() != position })
		if n < 0 {
			n = len(cells)
		}
		sums, _ := s.logLikelihoods(zone, store.Rows{Cells: cells[:n]})
		weight := 1.0
		if position >= len(features)-traits {
			weight = s.Method.TraitWeight
		}
		alone, cells = s.contrast(alone[:0], sums, weight*scale), cells[n:]
		e.Unknown--
		f := features[position]
		if _, ok := listed[f]; !ok {
			listed[f] = len(e.Contributions)
			e.Contributions = append(e.Contributions, Contribution{Feature: names[f]})
		}
		for class, evidence := range alone {
			e.Contributions[listed[f]].LogOdds += factors[class] * evidence
			e.Baseline -= factors[class] * evidence
		}
	}
}
