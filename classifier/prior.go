package classifier

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/chaff/chaff/internal/store"
)

// A Prior gives a class the probability that it has before a document is seen.
// The classes that are given none share the rest as they did in training.
type Prior struct {
	Class       string
	Probability float64

	uniform bool
}

// Uniform returns the Prior under which the classes that are given no other
// are equally probable. A model of text with over two classes goes half of the way,
// in log odds: its rare classes would else take more documents than they get right.
func Uniform() Prior { return Prior{uniform: true} }

// logPriors returns each class's log prior.
func (s *scorer) logPriors(priors []Prior) ([]float64, error) {
	logs, given, uniform := make([]float64, len(s.Classes)), 0.0, false
	for class := range logs {
		logs[class] = math.NaN()
	}
	for _, p := range priors {
		class := store.Match(s.names, p.Class)
		switch {
		case p.uniform:
			uniform = true
			continue
		case !isProbability(p.Probability):
			return nil, fmt.Errorf("the prior of %q is %v: it must lie strictly between 0 and 1, or no evidence could ever change it", p.Class, p.Probability)
		case len(logs) < 2: // there is nothing to weigh yet
			continue
		case class < 0:
			return nil, fmt.Errorf("a prior is given for %q, but the model's classes are %s", p.Class, strings.Join(s.names, ", "))
		case !math.IsNaN(logs[class]):
			return nil, fmt.Errorf("%q is given two priors", p.Class)
		}
		logs[class], given = math.Log(p.Probability), given+p.Probability
	}
	weight := func(class int) float64 {
		switch {
		case !uniform:
			return math.Exp(s.logPrior(class))
		case len(logs) > 2:
			return math.Exp(s.Method.Uneven * s.logPrior(class))
		}
		return 1
	}
	rest := 0.0
	for class := range logs {
		if math.IsNaN(logs[class]) {
			rest += weight(class)
		}
	}
	const rounding = 0.011 // lets 0.33 be written for a third
	if rest > 0 && given > 1-1e-12 || rest == 0 && len(logs) > 0 && math.Abs(given-1) > rounding {
		return nil, errors.New("the priors of all classes must add up to 1, with some left for each class that is given none")
	}
	for class := range logs {
		if math.IsNaN(logs[class]) {
			logs[class] = math.Log((1 - given) * weight(class) / rest)
		}
	}
	return logs, nil
}

// applyPriors exchanges the learned priors in scores for the given ones.
func (s *scorer) applyPriors(scores []float64, priors []Prior) error {
	if len(priors) == 0 {
		return nil
	}
	logs, err := s.logPriors(priors)
	for class := range logs {
		scores[class] += logs[class] - s.logPrior(class)
	}
	return err
}
