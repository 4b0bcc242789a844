package classifier

import (
	"cmp"

	"github.com/chaff/chaff/internal/machine"
)

// A refit of text chooses its smoothing by trials. They are bounded by the bytes of
// features that they read, so that they add little to a large refit.

const (
	trialSize = 900_000 // some 2,500 sentences; half as many often chose wrongly

	// A trial's scores rest on one part in so many of the counts that a finished
	// model has, so it takes that part of the smoothing.
	trialDivisor = 3

	smoothingStep = 3 // how many times more, and less, smoothing is tried
	minLead       = 3 // in log evidence, for either to be taken: a Bayes factor of 20

	// Less smoothing must also save this share of the loss. It flatters a small trial,
	// and where labels are noisy it costs three times what it gains elsewhere.
	minSaving = 0.05
)

// chooseSmoothing tries more and less than the default, and returns the one that
// clearly predicts the labels better. If neither does, the best lies between them.
func (f *refit) chooseSmoothing() float64 {
	const more, less = textSmoothing * smoothingStep, textSmoothing / smoothingStep
	n := 0
	for size := 0; n < len(f.members) && size < trialSize; n++ {
		size += f.members[n].readingSize()
	}
	var losses [2]float64
	var errs [2]error
	machine.Spread(machine.Cores(), len(losses), func(_, i int) {
		losses[i], errs[i] = f.trial([...]float64{more, less}[i], f.members[:n])
	})
	f.err = cmp.Or(f.err, errs[0], errs[1])
	switch lossOfMore, lossOfLess := losses[0], losses[1]; {
	case lossOfMore < lossOfLess-minLead:
		return more
	case lossOfLess < (1-minSaving)*lossOfMore-minLead:
		return less
	}
	return textSmoothing
}

// trial learns some members, and returns the loss of the scores that they had before.
// It changes neither them nor f.
func (f *refit) trial(smoothing float64, members []*member) (loss float64, err error) {
	t := refit{learner: &learner{scorer: new(scorer)}, spillReader: spillReader{spill: f.spill}}
	t.use(f.emptyState(textMethod(smoothing/trialDivisor), members), nil)
	var sample calibration
	t.learnEach(members, 1, func(first int, round []*member) bool {
		for i, m := range round {
			if first+i >= len(members)/warmUpDivisor {
				sample.add(t.round.scores[i], int(m.Class))
			}
		}
		return true
	})
	sharpness, shift := sample.fit(&t.Method, t.Sharpness, 0)
	return sample.loss(t.Method.Outliers, sharpness, shift), t.err
}
