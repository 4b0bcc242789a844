package program

import (
	"math"

	"github.com/chaff/chaff/classifier"
)

// A Result is the JSON form of a classifier.Result.
type Result struct {
	Source        string             `json:"source,omitempty"`
	Label         string             `json:"label"`
	Verdict       string             `json:"verdict"`
	Reason        string             `json:"reason,omitempty"`
	Probabilities map[string]float64 `json:"probabilities"`
	LogOdds       float64            `json:"log_odds"`
}

// NewResult returns the JSON form of r.
func NewResult(source string, r classifier.Result) Result {
	return Result{source, r.Label, r.Verdict(), r.Reason(), r.Probabilities(), r.LogOdds()}
}

// An Explanation is the JSON form of a classifier.Explanation.
type Explanation struct {
	Result
	PriorLogOdds   float64        `json:"prior_log_odds"`
	LogBayesFactor float64        `json:"log_bayes_factor"`
	PriorOdds      float64        `json:"prior_odds"`
	BayesFactor    float64        `json:"bayes_factor"`
	PosteriorOdds  float64        `json:"posterior_odds"`
	Strength       string         `json:"strength"`
	Baseline       float64        `json:"baseline"`
	Unknown        int            `json:"unknown_features"`
	Features       []Contribution `json:"features"`
}

// A Contribution is the JSON form of a classifier.Contribution.
type Contribution struct {
	Feature string  `json:"feature"`
	LogOdds float64 `json:"contribution"`
}

// NewExplanation returns the JSON form of e.
func NewExplanation(source string, e classifier.Explanation) Explanation {
	odds := func(log float64) float64 { return min(math.Exp(log), math.MaxFloat64) } // JSON has no infinity
	out := Explanation{
		Result: NewResult(source, e.Result), PriorLogOdds: e.PriorLogOdds, LogBayesFactor: e.LogBayesFactor,
		PriorOdds: odds(e.PriorLogOdds), BayesFactor: odds(e.LogBayesFactor), PosteriorOdds: odds(e.LogOdds()),
		Strength: e.Strength(), Baseline: e.Baseline, Unknown: e.Unknown, Features: []Contribution{},
	}
	for _, c := range e.Contributions {
		out.Features = append(out.Features, Contribution(c))
	}
	return out
}
