package corpus

import (
	"errors"
	"slices"
	"sync"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/tokenize"
)

// Unread mail that chaff doubts is not ham. Until there is a model, small judges made
// from the account itself do the doubting.
//
// They cannot be made from read mail alone: many people read little, and the newsletters
// that they never open are the ham that a model needs most. So the unread mail is cut in
// halves, and some of each counts as ham in the judge of the other.
//
// A first round clears what is plainly ham, and uses unread mail only if too little is read.
// A second suspects those of the rest that are more like spam than ham, to a judge that has
// also taken a few of them for ham. A newsletter is then cleared by its other issues, while
// spam is outweighed by its like in the junk folder.

// The last three were chosen on accounts made of the SpamAssassin corpus, with 5 to 90% of
// the spam and 10 to 100% of the ham unread in the inbox.
const (
	minJunk = 10 // no judge gives verdicts with less

	minHam             = 30  // for the first round
	closerJunk         = 600 // the most that the second learns
	junkForEachDoubted = 8   // with less, spam clears spam; with more, newsletters are suspected
)

// halves are sightings, parted so that the copies of a message are together.
type halves [2][]*sighting

// suspectUnread marks the unread mail that no model has judged, and that is like the junk.
func (b *Batch) suspectUnread(v *survey) error {
	junk, wanted, unread := v.forJudges()
	if len(junk) < minJunk || len(unread[0])+len(unread[1]) == 0 {
		return nil
	}
	someJunk, moreJunk, wanted := spread(junk, judgeSize), spread(junk, closerJunk), spread(wanted, judgeSize)
	err := b.fetch(slices.Concat(someJunk, moreJunk, wanted, unread[0], unread[1]), func(s *sighting) bool { return s.content == nil })
	if err != nil {
		return err
	}
	cleared, doubted, err := b.crossJudge(unread, func(other int) []*sighting {
		lacking := max(len(someJunk), minHam) - len(wanted)
		return slices.Concat(someJunk, wanted, spread(unread[other], max(lacking, 0)))
	}, func(r classifier.Result) bool { return r.Verdict() != classifier.Ham })
	if err != nil {
		return err
	}
	_, suspected, err := b.crossJudge(doubted, func(other int) []*sighting {
		// No greater share is taken of the doubted than of the junk.
		n := min(len(doubted[other])*len(moreJunk)/len(junk), len(moreJunk)/junkForEachDoubted)
		return slices.Concat(moreJunk, wanted, spread(cleared[other], judgeSize), spread(doubted[other], n))
	}, func(r classifier.Result) bool { return r.Label == classifier.Spam })
	for _, s := range slices.Concat(suspected[0], suspected[1]) {
		s.Suspected = true
	}
	return err
}

// forJudges returns the different messages in junk, those that there is reason to think
// wanted, and the unread ones of which nothing is known.
func (v *survey) forJudges() (junk, wanted []*sighting, unread halves) {
	inJunk := map[tokenize.Identity]bool{}
	for _, s := range v.seen {
		switch {
		case s.Lies == account.Junked && !inJunk[s.Identity] && !s.Declined:
			junk, inJunk[s.Identity] = append(junk, s), true
		case s.Lies != account.Kept || s.Doubted() || s.Shelved || s.Marked == account.Junked:
		case !s.Unread || s.Labelled || s.Said == account.Ham || s.HasMoved():
			wanted = append(wanted, s)
		default:
			half := s.Identity[0] % 2
			unread[half] = append(unread[half], s)
		}
	}
	return junk, wanted, unread
}

// crossJudge sorts each half by a judge that has learned the examples for the other.
// A judge that has learned too little passes everything.
func (b *Batch) crossJudge(all halves, examples func(other int) []*sighting, fails func(classifier.Result) bool) (passed, failed halves, err error) {
	judgeHalf := func(half int) error {
		judge, err := b.judgeFrom(examples(1 - half))
		if err != nil || readyOrNil(judge) == nil {
			passed[half] = all[half]
			return err
		}
		return b.eachOf(all[half], func(s *sighting, doc classifier.Document) error {
			r, err := judge.Classify(doc)
			if fails(r) {
				failed[half] = append(failed[half], s)
			} else {
				passed[half] = append(passed[half], s)
			}
			return err
		})
	}
	var errs [len(all)]error
	var judges sync.WaitGroup
	for half := range all {
		if len(all[half]) > 0 {
			judges.Go(func() { errs[half] = judgeHalf(half) })
		}
	}
	judges.Wait()
	return passed, failed, errors.Join(errs[:]...)
}
