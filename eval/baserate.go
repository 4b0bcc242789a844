package eval

import (
	"strconv"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

// An AtPrior is the precision that a verdict would have if its class were as
// common as a prior says, and each class's documents were judged as in the run.
type AtPrior struct {
	Class     string `json:"class"`
	BaseRate  Share  `json:"base_rate"`
	Precision Share  `json:"precision"`

	// Low and High are the precision at the worse and the better ends of the
	// credible intervals of sensitivity and specificity.
	Low  Share `json:"low"`
	High Share `json:"high"`
}

// precision is Bayes' theorem: the probability of a class, given its verdict.
// It is 0 if that verdict is never given.
func precision(baseRate, sensitivity, specificity Share) Share {
	right, wrong := baseRate*sensitivity, (1-baseRate)*(1-specificity)
	if right == 0 {
		return 0
	}
	return right / (right + wrong)
}

// baseRates returns each class's probability under priors. It asks a model
// that knows the sizes of the classes and nothing else, so that priors mean
// here what they mean to Classify.
func (r *Run) baseRates(priors []classifier.Prior) (map[string]float64, error) {
	model, err := classifier.New(classifier.Settings{Kind: tokenize.Text, Method: classifier.Textbook})
	if err != nil {
		return nil, err
	}
	batch := model.NewBatch()
	for _, class := range r.Classes {
		size := 1
		if learned := r.learned.sample.of(class); learned != nil {
			size = learned.offered
		}
		for range size {
			if err := batch.Add(class, classifier.Document{ID: strconv.Itoa(batch.Len()), Data: []byte("text")}); err != nil {
				return nil, err
			}
		}
	}
	if _, err := model.Train(batch); err != nil {
		return nil, err
	}
	result, err := model.Classify(classifier.Document{}, priors...)
	return result.Probabilities(), err
}

// atPriors takes the verdicts that the documents of each class got.
func (r *Run) atPriors(priors []classifier.Prior, classes []Class, verdicts [][]int) ([]AtPrior, error) {
	if len(priors) == 0 {
		return nil, nil
	}
	rates, err := r.baseRates(priors)
	if err != nil {
		return nil, err
	}
	var all []AtPrior
	for c, class := range classes {
		var alarms, weight float64 // of the other classes, by their base rates
		for o, other := range classes {
			if o != c && other.Documents > 0 {
				alarms += rates[other.Name] * float64(shareOf(verdicts[o][c], other.Documents))
				weight += rates[other.Name]
			}
		}
		if class.Documents == 0 || weight == 0 {
			continue
		}
		rate, hits, others := Share(rates[class.Name]), newRate(verdicts[c][c], class.Documents), float64(r.Documents-class.Documents)
		fewest, most := posterior(alarms/weight*others, others).interval()
		all = append(all, AtPrior{
			Class: class.Name, BaseRate: rate, Precision: precision(rate, hits.Rate, Share(1-alarms/weight)),
			Low: precision(rate, hits.Low, 1-most), High: precision(rate, hits.High, 1-fewest),
		})
	}
	return all, nil
}
