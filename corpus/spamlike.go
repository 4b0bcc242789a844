package corpus

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus/internal/account"
)

// A folder of spam under a harmless name spoils a model. It is learned all the same,
// since wanted receipts look like spam to a model that has not met any.

// How many of a folder's new messages are judged, at least and at most, and from how
// many of each class a judge is made where there is no model.
const minSample, maxSample, judgeSize = 10, 40, 200

// warnOfSpamLikeFolders warns of each folder in which most new ham looks like spam
// to the judge or, if that is nil, beside the inbox and the junk.
func (b *Batch) warnOfSpamLikeFolders(v *survey, judge *classifier.Model) error {
	var places []string
	var junk []*sighting
	ham, inbox := map[string][]*sighting{}, ""
	for _, s := range v.seen {
		switch {
		case s.Lesson.Act != account.Presume && s.Lesson.Act != account.Confirm:
		case s.Lies == account.Junked:
			junk = append(junk, s)
		case !s.Labelled && s.Memory.Label == "":
			if ham[s.Place] == nil {
				places = append(places, s.Place)
				if inbox == "" || s.Inbox {
					inbox = s.Place
				}
			}
			ham[s.Place] = append(ham[s.Place], s)
		}
	}
	if b.opts.Warned == nil || judge == nil && len(places) < 2 {
		return nil
	}
	var err error
	if judge == nil {
		if judge, err = b.judgeFrom(slices.Concat(spread(ham[inbox], judgeSize), spread(junk, judgeSize))); err != nil {
			return err
		}
		delete(ham, inbox)
	}
	for _, place := range places {
		judged, likeSpam := 0, 0
		err = cmp.Or(err, b.eachOf(spread(ham[place], maxSample), func(_ *sighting, doc classifier.Document) error {
			r, err := judge.Classify(doc)
			judged++
			if r.Label == classifier.Spam {
				likeSpam++
			}
			return err
		}))
		if judged >= minSample && 2*likeSpam > judged && judge.Info().NotReady == "" {
			b.opts.Warned(fmt.Sprintf("%s: most of its new mail looks like spam, and is learned as ham; if it is spam, "+
				"move it to the junk folder or name it with Source{Label: spam}", place))
		}
	}
	return err
}

// judgeFrom returns a model of some messages, labelled by where they lie.
func (b *Batch) judgeFrom(examples []*sighting) (*classifier.Model, error) {
	judge, err := classifier.New(b.settings)
	if err != nil {
		return nil, err
	}
	batch := judge.NewBatch()
	err = b.eachOf(examples, func(s *sighting, doc classifier.Document) error { return batch.Add(s.Lies.Label(), doc) })
	if err == nil {
		_, err = judge.Train(batch)
	}
	return judge, err
}

// spread returns at most n of the sightings, evenly spread.
func spread(all []*sighting, n int) []*sighting {
	some := make([]*sighting, min(n, len(all)))
	for i := range some {
		some[i] = all[i*len(all)/len(some)]
	}
	return some
}

// eachOf calls use with the message of each sighting that has been read.
func (b *Batch) eachOf(all []*sighting, use func(*sighting, classifier.Document) error) error {
	for _, s := range all {
		if s.content == nil {
			continue
		}
		digest, err := b.digestOf(s)
		if err == nil {
			err = use(s, classifier.Document{Digest: digest})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
