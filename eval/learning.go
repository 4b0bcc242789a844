package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chaff/chaff/classifier"
)

// This file finds what only the report shows, at the cost of about one more
// training: how errors fall with learning, and what the model has learned.

const (
	firstStage    = 16   // the fewest documents learned on a learning curve
	maxStageTests = 4000 // documents scored at one of its stages
	maxTelling    = 12   // features listed for a class
	smallSample   = 16   // documents, below which a feature that only one has is listed too
)

// A stage is a point on a learning curve.
type stage struct {
	learned int
	errors  Rate
}

// learningCurve halves the number of documents learned, again and again. The
// stages are in rising order.
func (r *Run) learningCurve() ([]stage, error) {
	if r.Protocol == Model { // what it learned is not at hand
		return nil, nil
	}
	if r.Protocol == Online {
		return r.onlineCurve(), nil
	}
	// Smaller models learn from the front of one random order. Under Folds they
	// are tested on its back half, which none of them reaches.
	copies := r.learned.copies(r.Seed)
	last, tests := stage{len(r.learned.rows), errorRate(r.Scores)}, r.scored.sequence(Shuffled, r.Seed)
	if r.Protocol == Folds {
		last.learned, tests = last.learned*(r.Folds-1)/r.Folds, slices.Concat(copies[len(copies)/2:]...)
	}
	tests = tests[:min(len(tests), maxStageTests)]
	var stages []stage
	for n := min(last.learned, len(copies)) / 2; n >= firstStage; n /= 2 {
		stages = append(stages, stage{learned: n})
	}
	err := r.learned.forEachModel(len(stages), func(i int) error {
		var rows []*row
		for _, group := range copies[:stages[i].learned] {
			rows = append(rows, r.learned.rows[group[0]])
		}
		model, err := r.learned.train(rows)
		if err != nil {
			return err
		}
		scorer, scores := newScorer(model, r.Classes), make([]Score, len(tests))
		for j, test := range tests {
			if scores[j], err = scorer.score(r.scored, r.scored.rows[test]); err != nil {
				return err
			}
		}
		stages[i].errors = errorRate(scores)
		return nil
	})
	slices.Reverse(stages)
	return append(stages, last), err
}

// onlineCurve takes the errors in each stretch of the run, as of its middle.
func (r *Run) onlineCurve() (stages []stage) {
	for end := len(r.sequence); end > 0; {
		start := end / 2
		if start < firstStage {
			start = 0
		}
		var scores []Score
		for _, i := range r.sequence[start:end] {
			scores = append(scores, r.Scores[i])
		}
		stages, end = append(stages, stage{(start + end) / 2, errorRate(scores)}), start
	}
	slices.Reverse(stages)
	return stages
}

// tellingFeatures returns the features that add the most log odds to a class, summed
// over the sampled documents that are rightly given to it.
func (r *Run) tellingFeatures(class string) ([]classifier.Contribution, error) {
	sampled := r.learned.sample.of(class)
	if sampled == nil {
		return nil, nil
	}
	sums, documents := map[string]float64{}, map[string]int{}
	for _, doc := range sampled.docs {
		e, err := r.model.Explain(doc)
		if err != nil {
			return nil, err
		}
		if e.Label != class {
			continue
		}
		for _, c := range e.Contributions {
			sums[c.Feature] += c.LogOdds
			documents[c.Feature]++
		}
	}
	var features []classifier.Contribution
	for feature, sum := range sums {
		// What is in one document of many tells of that document alone.
		if sum > 0 && feature != "" && (documents[feature] > 1 || len(sampled.docs) < smallSample) {
			features = append(features, classifier.Contribution{Feature: feature, LogOdds: sum / float64(len(sampled.docs))})
		}
	}
	slices.SortFunc(features, func(a, b classifier.Contribution) int {
		return cmp.Or(cmp.Compare(b.LogOdds, a.LogOdds), strings.Compare(a.Feature, b.Feature))
	})
	return features[:min(len(features), maxTelling)], nil
}
