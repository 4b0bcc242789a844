package classifier

import (
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// This file has the extra passes that a refit of text makes: trials to choose its
// smoothing, and reviews of what it found hard. Each is bounded by the bytes of features that it
// reads, so that they add little to a large refit.

const (
	trialSize  = 900_000   // some 2,500 sentences; half as many often chose wrongly
	reviewSize = 4_000_000 // for all further passes; a larger set gains next to nothing
	maxPasses  = 4

	smoothingStep = 3 // how many times more, and less, smoothing is tried
	minLead       = 3 // in log evidence, for either to be taken: a Bayes factor of 20

	// Less smoothing must also save this share of the loss. It flatters a small trial,
	// and where labels are noisy it costs three times what it gains elsewhere.
	minSaving = 0.05

	minReviewed = 0.8 // a document with less weight in its two zones is easy by now
)

// chooseSmoothing tries more and less than the default, and returns the one that
// clearly predicts the labels better. If neither does, the best lies between them.
func (f *refit) chooseSmoothing() float64 {
	const more, less = textSmoothing * smoothingStep, textSmoothing / smoothingStep
	n := 0
	for size := 0; n < len(f.members) && size < trialSize; n++ {
		size += f.members[n].readingSize()
	}
	lossOfMore, lossOfLess := f.trial(more, f.members[:n]), f.trial(less, f.members[:n])
	switch {
	case lossOfMore < lossOfLess-minLead:
		return more
	case lossOfLess < (1-minSaving)*lossOfMore-minLead:
		return less
	}
	return textSmoothing
}

// trial learns some members, and returns the loss of the scores that they had before.
// Those rest on about a third of the counts that a finished model has, so the trial
// uses a third of the smoothing.
func (f *refit) trial(smoothing float64, members []*member) float64 {
	f.use(f.emptyState(textMethod(smoothing/3), members), nil)
	var sample calibration
	f.learnEach(members, 1, func(first int, round []*member) bool {
		for i, m := range round {
			if first+i >= len(members)/4 {
				sample.add(f.round.scores[i], int(m.Class))
			}
		}
		return true
	})
	sharpness, shift := sample.fit(&f.Method, f.Sharpness, 0)
	return sample.loss(f.Method.Outliers, sharpness, shift)
}

// passes returns how often the members are learned.
func (f *refit) passes() int {
	if !f.isText() || f.brief {
		return 1
	}
	return min(maxPasses, 1+reviewSize/(1+readingSize(f.members)))
}

// isText reports whether the learner counts text by this release's default method.
func (l *learner) isText() bool {
	return l.Settings.Kind == string(Text) && !l.IsTextbook() && l.own.Reading == tokenize.Version
}

// review is a further pass. A document adds to its weights by how much it still
// surprises the model.
func (f *refit) review(pass, passes int) {
	var hard []*member
	var places []int
	for i, m := range f.members {
		if float64(m.weight()) >= minReviewed*f.Method.Unit {
			hard, places = append(hard, m), append(places, i)
		}
	}
	for len(hard) > 0 {
		round := f.nextRound(hard)
		f.learnRound(round, func(i int) float64 {
			return (float64(pass) + float64(places[i])/float64(len(f.members))) / float64(passes)
		})
		for i, m := range round {
			for zone, weights := range f.round.weights[i] {
				m.Weights[zone] = store.Merge(nil, m.Weights[zone], weights)
			}
		}
		hard, places = hard[len(round):], places[len(round):]
	}
}

func readingSize(members []*member) (size int) {
	for _, m := range members {
		size += m.readingSize()
	}
	return size
}
