package classifier

import (
	"cmp"
	"slices"

	"github.com/chaff/chaff/internal/machine"
	"github.com/chaff/chaff/internal/store"
)

// A refit learns its members in rounds. All of a round are weighed against the same
// counts, and then all are added, so that both steps can use every core. A round is
// small beside what has been learned before it, and its size depends on nothing else.

const (
	roundDivisor = 64  // a round has one member for each so many that have been learned
	maxRound     = 256 // members

	// Up to so many messages are learned one by one. Rounds would save a few
	// hundredths of a second there, and with wrong labels they missed more spam.
	minMailRounds = 10_000

	minShared    = 4 << 10   // bytes of features, for a round to be worth waking another core
	maxRoundSize = 200 << 10 // bytes of features, past which a round ends early: its rows then stay in the cache
)

// A round holds what has been found of each of its members.
type round struct {
	readings []store.Reading
	weights  [][store.Zones][]store.Cell
	scores   [][]float64 // raw, of each class; empty for the textbook

	weighers []*weigher // one for each core
}

// A weigher is one core's buffers.
type weigher struct {
	learner
	spillReader
}

// nextRound returns the first of some members that make a round.
func (f *refit) nextRound(members []*member) []*member {
	learned := f.own.Classes.Documents()
	if learned < minMailRounds && f.Settings.Kind == string(Mail) {
		return members[:1]
	}
	n, limit := 0, min(len(members), maxRound, max(1, learned/roundDivisor))
	for size := 0; n < limit && size < maxRoundSize; n++ {
		size += members[n].readingSize()
	}
	return members[:n]
}

// learnRound adds the weights of some members to the counts, and leaves them in
// f.round. Progress returns the share of the refit that is done at each member.
func (f *refit) learnRound(members []*member, progress func(i int) float64) {
	r, n, cores := &f.round, len(members), 1
	if n > 1 && readingSize(members) >= minShared {
		cores = machine.Cores()
	}
	for len(r.weighers) < cores {
		r.weighers = append(r.weighers, &weigher{learner{scorer: &scorer{gatherer: gatherer{takesDense: true}}}, spillReader{spill: f.spill}})
	}
	r.readings, r.weights, r.scores = resized(r.readings, n), resized(r.weights, n), resized(r.scores, n)
	machine.Spread(cores, n, func(core, i int) {
		w, record := r.weighers[core], members[i].Record
		w.own, w.base = f.own, f.base
		r.readings[i].Load(w.packed(members[i]))
		e := w.chooseWeights(&record, r.readings[i].Restrict(f.own.Reading), progress(i))
		r.weights[i], r.scores[i] = record.Weights, r.scores[i][:0]
		for class := 0; e != nil && class < len(w.Classes); class++ {
			r.scores[i] = append(r.scores[i], w.raw(class, e))
		}
	})
	for _, w := range r.weighers {
		f.err = cmp.Or(f.err, w.err)
	}
	f.own.AddAll(cores, r.weights, r.readings)
	if members[n-1].readingSize() > maxRoundSize { // or every place in a round would come to keep a huge buffer
		r.readings[n-1] = store.Reading{}
	}
}

// learnEach learns members that the state does not have, as the first of so many passes.
// It calls use after each round with the index of its first member, until that returns false.
func (f *refit) learnEach(members []*member, passes int, use func(first int, round []*member) bool) bool {
	for first := 0; first < len(members); {
		round := f.nextRound(members[first:])
		f.learnRound(round, func(i int) float64 { return float64(first+i) / float64(passes*len(members)) })
		for _, m := range round {
			f.own.Count(&m.Record, 1)
		}
		if !use(first, round) {
			return false
		}
		first += len(round)
	}
	return true
}

// resized returns s with n elements, and with the buffers of any that it had before.
func resized[T store.Reading | [store.Zones][]store.Cell | []float64](s []T, n int) []T {
	return slices.Grow(s[:cap(s)], max(0, n-cap(s)))[:n]
}
