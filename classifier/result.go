package classifier

import (
	"cmp"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// A Result is a model's judgement of a document.
type Result struct {
	// Label is the most probable class, or empty if the model has none. Act
	// on Verdict, which is the same unless there is reason for doubt.
	Label string

	best    int
	view    view
	trust   trust
	classes []string
	two     [2]float64 // the scores, if there are no more
	many    []float64

	test      bool    // the document is the GTUBE test
	doubt     string  // a reason to be unsure, whatever the probability
	threshold float64 // the log odds that Label needs to be the verdict
	hasCutoff bool    // that is the cutoff of ham or of spam
	caution   float64 // what was taken off the log odds of spam
	credit    float64 // and what was for trust in the sender
	spamAt    float64 // the log odds of spam from which that is the verdict
}

// judge scores a document, and leaves its evidence in s.evidence.
func (s *scorer) judge(reading *store.Reading, priors []Prior) (Result, error) {
	if !slices.EqualFunc(s.names, s.Classes, func(name string, c store.Class) bool { return name == c.Name }) {
		s.names = s.Classes.Names()
	}
	r := Result{classes: s.names}
	if len(r.classes) > len(r.two) {
		r.many = make([]float64, len(r.classes))
	}
	scores := r.scores()
	r.view = s.scoreShown(scores, reading.Restrict(s.Reading))
	if spam, ok := s.Classes.Find(Spam); ok && len(scores) > 1 {
		r.caution = discount(r.logOddsAt(spam), s.caution())
		r.trust = s.trustIn(reading)
		r.credit = s.credit(r.trust)
		scores[spam] -= r.caution + r.credit
	}
	if err := s.applyPriors(scores, priors); err != nil {
		return Result{}, err
	}
	for class, score := range scores {
		if score > scores[r.best] {
			r.best = class
		}
	}
	if len(scores) > 0 {
		r.Label = r.classes[r.best]
	}
	r.test = reading.GTUBE && (s.Settings.Kind == string(Mail) || slices.Contains(r.classes, Spam))
	s.setVerdict(&r, &s.evidence)
	return r, nil
}

func (r *Result) scores() []float64 {
	if r.many != nil {
		return r.many
	}
	return r.two[:len(r.classes)]
}

func (r *Result) logOddsAt(class int) float64 {
	scores := r.scores()
	if len(scores) < 2 {
		return 0
	}
	return scores[class] - logSumExp(scores, class)
}

// LogOdds returns the natural log of the odds of Label against all other
// classes. It is always finite, and 0 if there are no others.
func (r Result) LogOdds() float64 { return r.logOddsAt(r.best) }

// LogProbability returns the natural log of a class's probability. It is
// finite for every class that the model has, however sure the model is.
func (r Result) LogProbability(class string) float64 {
	if i := store.Match(r.classes, class); i >= 0 {
		return r.scores()[i] - logSumExp(r.scores(), -1)
	}
	return math.Inf(-1)
}

// Probability returns the probability of a class, or 0 if the model lacks it.
func (r Result) Probability(class string) float64 { return math.Exp(r.LogProbability(class)) }

// Probabilities returns the probability of each class.
func (r Result) Probabilities() map[string]float64 {
	total, all := logSumExp(r.scores(), -1), make(map[string]float64, len(r.classes))
	for i, score := range r.scores() {
		all[r.classes[i]] = math.Exp(score - total)
	}
	return all
}

// A Candidate is a class and its probability.
type Candidate struct {
	Class       string  `json:"class"`
	Probability float64 `json:"probability"`
}

// Ranked returns all the classes, from the most probable to the least.
func (r Result) Ranked() []Candidate {
	ranked, total := make([]Candidate, len(r.classes)), logSumExp(r.scores(), -1)
	for i, score := range r.scores() {
		ranked[i] = Candidate{r.classes[i], score - total} // as a log, which tells apart the least probable
	}
	slices.SortStableFunc(ranked, func(a, b Candidate) int { return cmp.Compare(b.Probability, a.Probability) })
	for i := range ranked {
		ranked[i].Probability = math.Exp(ranked[i].Probability)
	}
	return ranked
}

// Top returns the first n of Ranked, or all if there are fewer.
func (r Result) Top(n int) []Candidate { return r.Ranked()[:max(0, min(n, len(r.classes)))] }

// Entropy returns how much is left unknown about the document's class, in
// nats. The documents of highest entropy are those most worth labelling.
func (r Result) Entropy() (entropy float64) {
	total := logSumExp(r.scores(), -1)
	for _, score := range r.scores() {
		entropy -= math.Exp(score-total) * (score - total)
	}
	return entropy
}
