package spam

import (
	"math"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

// The scale of Judgement.Points.
const (
	Required  = 5.0  // spam has at least this many points, and nothing else has
	MaxPoints = 50.0 // points lie between this and its negative
)

// GTUBE is the string by which mail filters are tested. A message that holds
// it, unencoded, is spam whatever the model says.
const GTUBE = tokenize.GTUBE

// A Judgement says whether a message is spam.
type Judgement struct {
	Verdict     string  // classifier.Spam, classifier.Unsure, or another class such as classifier.Ham
	Reason      string  // why it is unsure, or that it is the test message; otherwise empty
	Probability float64 // of spam

	// Points is Required at the model's spam cutoff, and one more each time
	// that the odds of spam grow by a factor of e. It has one decimal.
	Points float64

	Result classifier.Result
}

// IsSpam reports whether the verdict is spam.
func (j Judgement) IsSpam() bool { return j.Verdict == classifier.Spam }

// Judge classifies a message.
func Judge(model Classifier, message classifier.Document, priors ...classifier.Prior) (Judgement, error) {
	result, err := model.Classify(message, priors...)
	if err != nil {
		return Judgement{}, err
	}
	return JudgementOf(result), nil
}

// JudgementOf puts a result in the terms of a stamp.
func JudgementOf(r classifier.Result) Judgement {
	j := Judgement{Verdict: r.Verdict(), Reason: r.Reason(), Probability: r.Probability(classifier.Spam), Result: r}
	margin := r.SpamMargin()
	switch {
	case math.IsInf(margin, 1):
		j.Probability = 1
	case math.IsInf(margin, -1) && r.LogOdds() == 0:
		j.Probability = 0.5 // with fewer than two classes, nothing was compared
	}
	j.Points = points(margin, j.IsSpam())
	return j
}

// points keeps to the verdict's side of Required, because some clients compare
// the two and ignore the verdict.
func points(margin float64, spam bool) float64 {
	if math.IsInf(margin, -1) {
		return 0
	}
	low, high := -10*MaxPoints, 10*Required-1
	if spam {
		low, high = 10*Required, 10*MaxPoints
	}
	tenths := int(min(max(math.Floor(10*(Required+margin)), low), high))
	return float64(tenths) / 10
}
