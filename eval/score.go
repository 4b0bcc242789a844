package eval

import (
	"fmt"
	"math"

	"github.com/chaff/chaff/classifier"
)

// A Score is a model's judgement of a document whose class is known.
//
// It is the model's own Result, unless the model lacks some of the run's K
// classes, as it does at the start of an online run. After n documents, each
// class that it lacks then gets its Laplace-smoothed prior, 1/(n+K), and the
// others share the rest as the model says. So every score is finite.
type Score struct {
	Source  string
	Title   string // a message's subject, or a text's first words
	Truth   string
	Label   string // the most probable class; the first, if the model has none
	Verdict string // Label, or classifier.Unsure

	result classifier.Result
	model  *modelState
}

// A modelState is what a model had learned when it gave a Score.
type modelState struct {
	classes   []string // of the run
	lacking   int      // how many of them it had not met
	documents int
	ready     bool // it knew enough to give verdicts
}

// unmet returns the probability of a class that the model lacks.
func (s *modelState) unmet() float64 { return 1 / float64(s.documents+len(s.classes)) }

// met returns the probability that is left for the classes that it has.
func (s *modelState) met() float64 { return 1 - float64(s.lacking)*s.unmet() }

// Reason says why the verdict is Unsure, and is empty if it is not.
func (s Score) Reason() string { return s.result.Reason() }

// LogProbability returns the natural log of the probability of one of the run's
// classes.
func (s Score) LogProbability(class string) float64 {
	own := s.result.LogProbability(class)
	switch {
	case s.model == nil || s.model.lacking == 0:
		return own
	case math.IsInf(own, -1):
		return math.Log(s.model.unmet())
	}
	return own + math.Log(s.model.met())
}

// Probabilities returns the probability of each of the run's classes.
func (s Score) Probabilities() map[string]float64 {
	all := s.result.Probabilities()
	if s.model == nil || s.model.lacking == 0 {
		return all
	}
	for _, class := range s.model.classes {
		if p, ok := all[class]; ok {
			all[class] = p * s.model.met()
		} else {
			all[class] = s.model.unmet()
		}
	}
	return all
}

// LogOdds returns the natural log of the odds of Label against all other classes.
func (s Score) LogOdds() float64 { return s.logOddsOf(s.Label) }

// logOddsOf keeps its precision where the probability rounds to 1.
func (s Score) logOddsOf(class string) float64 {
	if class == s.Label && (s.model == nil || s.model.lacking == 0) {
		return s.result.LogOdds()
	}
	logP := s.LogProbability(class)
	return logP - math.Log(-math.Expm1(logP))
}

// A scorer scores documents with a model.
type scorer struct {
	*modelState
	model *classifier.Model
}

func newScorer(model *classifier.Model, classes []string) scorer {
	info := model.Info()
	s := &modelState{classes: classes, lacking: len(classes) - len(info.Documents), ready: info.NotReady == ""}
	for _, n := range info.Documents {
		s.documents += n
	}
	return scorer{s, model}
}

func (sc scorer) score(set *Set, r *row) (Score, error) {
	result, err := sc.model.Classify(set.document(r))
	if err != nil {
		return Score{}, fmt.Errorf("%s: %w", r.source, err)
	}
	s := Score{Source: r.source, Title: r.title, Truth: r.label, Label: result.Label, Verdict: result.Verdict(), result: result, model: sc.modelState}
	if s.Label == "" {
		s.Label = sc.classes[0]
	}
	return s, nil
}

// scoreAll scores the rows at some indexes, into the same places of scores.
func (sc scorer) scoreAll(set *Set, indexes []int, scores []Score) (err error) {
	for _, i := range indexes {
		if scores[i], err = sc.score(set, set.rows[i]); err != nil {
			return err
		}
	}
	return nil
}
