package classifier

import (
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// A refit of a small set of texts makes further passes, over what it found hard.

const (
	passesSize = 4_000_000 // bytes of features for all further passes; a larger set gains next to nothing
	maxPasses  = 4

	minHard = 0.8 // a document with less weight in its two zones is easy by now
)

// passes returns how often the members are learned.
func (f *refit) passes() int {
	if !f.isText() || f.brief {
		return 1
	}
	return min(maxPasses, 1+passesSize/(1+readingSize(f.members)))
}

// isText reports whether the learner counts text by this release's default method.
func (l *learner) isText() bool {
	return l.Settings.Kind == string(Text) && !l.IsTextbook() && l.own.Reading == tokenize.Version
}

// furtherPass has each hard document add to its weights by how much it still
// surprises the model.
func (f *refit) furtherPass(pass, passes int) {
	var hard []*member
	var places []int
	for i, m := range f.members {
		if float64(m.weight()) >= minHard*f.Method.Unit {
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
