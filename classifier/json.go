package classifier

import (
	"encoding/json"
	"math"
)

type resultJSON struct {
	Label         string             `json:"label"`
	Verdict       string             `json:"verdict"`
	Reason        string             `json:"reason,omitempty"`
	Probabilities map[string]float64 `json:"probabilities"`
	LogOdds       float64            `json:"log_odds"`
}

func (r Result) forJSON() resultJSON {
	return resultJSON{r.Label, r.Verdict(), r.Reason(), r.Probabilities(), r.LogOdds()}
}

// MarshalJSON returns an object with the label, verdict, reason, probabilities
// and log_odds.
func (r Result) MarshalJSON() ([]byte, error) { return json.Marshal(r.forJSON()) }

// MarshalJSON returns the Result's object, with the odds and the features added.
func (e Explanation) MarshalJSON() ([]byte, error) {
	odds := func(log float64) float64 { return min(math.Exp(log), math.MaxFloat64) } // JSON has no infinity
	return json.Marshal(struct {
		resultJSON
		PriorLogOdds   float64        `json:"prior_log_odds"`
		LogBayesFactor float64        `json:"log_bayes_factor"`
		PriorOdds      float64        `json:"prior_odds"`
		BayesFactor    float64        `json:"bayes_factor"`
		PosteriorOdds  float64        `json:"posterior_odds"`
		Strength       string         `json:"strength"`
		Baseline       float64        `json:"baseline"`
		Caution        float64        `json:"caution"`
		Text           string         `json:"text"`
		Learned        string         `json:"learned,omitempty"`
		Corrected      bool           `json:"corrected,omitempty"`
		Unknown        int            `json:"unknown_features"`
		Features       []Contribution `json:"features"`
	}{
		e.forJSON(), e.PriorLogOdds, e.LogBayesFactor, odds(e.PriorLogOdds), odds(e.LogBayesFactor), odds(e.LogOdds()),
		e.Strength(), e.Baseline, e.Caution, e.Text, e.Learned.Label, e.Learned.Corrected, e.Unknown, append([]Contribution{}, e.Contributions...),
	})
}
