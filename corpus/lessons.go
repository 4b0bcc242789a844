package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/tokenize"
)

// This file turns what the policy makes of a survey into the content of a batch.

// spoolSighting takes what may be needed of an account's message that has been read.
func (b *Batch) spoolSighting(doc Document, digest *tokenize.Digest, judge *classifier.Model) (err error) {
	s, h := doc.sighting, doc.header()
	if s.Entry == nil {
		if err := s.identify(doc, h, digest, judge); err != nil {
			return err
		}
	}
	if s.awaitsVerdict() {
		s.from, s.subject = textOf(h, "from"), textOf(h, "subject")
	}
	if list := h.ListAddress(); list != nil && s.Lies == account.Kept && !s.Doubted() {
		b.batch.AddList(string(list))
	}
	s.digest = digest
	if s.Lies == account.Sending {
		digest.Packed = nil
		return b.batch.AddSent(doc.Document)
	}
	s.packedAt = b.readings.Size()
	s.packedSize, err = b.readings.Write(digest.Packed)
	digest.Packed = nil
	return err
}

// digestOf returns the digest that spoolSighting took.
func (b *Batch) digestOf(s *sighting) (*tokenize.Digest, error) {
	digest := *s.digest
	digest.Packed = make([]byte, s.packedSize)
	if n, err := b.readings.ReadAt(digest.Packed, s.packedAt); n < s.packedSize {
		return nil, err
	}
	return &digest, nil
}

// addLessons adds the lessons of a survey to the batch, and brings its journal up to date
// in memory. The model is nil if there is none yet.
func (b *Batch) addLessons(v *survey, model *classifier.Model, check func(Document) error) (err error) {
	v.dropRepeats()
	for _, s := range v.seen {
		s.isDue = s.awaitsVerdict()
	}
	judge := readyOrNil(model)
	if judge == nil {
		if err := b.suspectUnread(v); err != nil {
			return err
		}
	}
	v.journal.SetMaxSize(b.settings.MaxSize)
	policy := b.opts.policy()
	for _, id := range policy.Decide(v.journal, v.sightings()) {
		b.batch.Withdraw(id)
	}
	if err := b.fetch(v.seen, (*sighting).lacksContent); err != nil {
		return err
	}
	v.seen = slices.DeleteFunc(v.seen, (*sighting).lacksContent) // they have moved on, so the next look finds them

	var skips, putAway skips
	for _, s := range v.seen {
		if s.PutAway && !s.Labelled {
			putAway.add(s.Place, "")
		}
		if s.Lesson.Reason != "" {
			skips.add(s.Place, s.Lesson.Reason)
		} else {
			err = check(Document{Source: s.Source, Place: s.Place, Label: s.Lesson.Label})
		}
		if err = cmp.Or(err, b.apply(s)); err != nil {
			return fmt.Errorf("%s: %w", s.Source, err)
		}
	}
	skips.report(b.opts.Skipped)
	putAway.report(func(place, _ string, n int) {
		b.warn(fmt.Sprintf("%s: nearly all of the junk folder has moved here, as when that is renamed or put away, so this mail (%d in all) "+
			"still counts as spam; if it is wanted, move it to the inbox, and leave it there until chaff has learned that", place, n))
	})
	policy.Record(v.journal, v.sightings())
	return b.warnOfSpamLikeFolders(v, judge)
}

func (b *Batch) warn(warning string) {
	if b.opts.Warned != nil {
		b.opts.Warned(warning)
	}
}

func (s *sighting) lacksContent() bool {
	return (s.Lesson.Act >= account.Presume || s.isDue) && s.content == nil
}

// fetch reads some of the messages that the journal knew, since they are needed after all.
// One that has gone stays without content.
func (b *Batch) fetch(known []*sighting, isNeeded func(*sighting) bool) error {
	docs := func(yield func(Document, error) bool) {
		for _, s := range known {
			if !isNeeded(s) {
				continue
			}
			d, err := s.open()
			if errors.Is(err, fs.ErrNotExist) || errors.As(err, new(unfit)) {
				continue
			}
			d.sighting, s.content = s, new(content)
			if !yield(d, err) {
				return
			}
		}
	}
	return b.digest(docs, func(doc Document, digest *tokenize.Digest) error { return b.spoolSighting(doc, digest, nil) })
}

// apply adds one lesson.
func (b *Batch) apply(s *sighting) error {
	lesson := s.Lesson
	switch {
	case lesson.Withdraw:
		b.batch.Withdraw(s.Identity)
		return nil
	case lesson.Act == account.Hold && s.Memory.Corrected && s.Memory.Label != lesson.Label:
		b.kept++
		return nil
	case lesson.Act == account.Hold:
		b.known++
		return nil
	case lesson.Act == account.Skip || lesson.Act == account.NoteSent:
		return nil
	}
	digest, err := b.digestOf(s)
	if err != nil {
		return err
	}
	m, doc := member{source: s.Source, place: s.Place, label: lesson.Label, identity: s.Identity}, classifier.Document{Digest: digest}
	if lesson.Act == account.Correct {
		m.digest = digest
		b.corrections = append(b.corrections, m)
		return nil
	}
	b.added = append(b.added, m)
	if lesson.Vouch {
		err = b.batch.Vouch(doc)
	}
	if lesson.Act == account.Confirm {
		return cmp.Or(err, b.batch.Add(m.label, doc))
	}
	return cmp.Or(err, b.batch.Presume(m.label, doc))
}

// noteDeclined marks what the model was taught and did not keep, so that it is not
// read again at every look.
func (b *Batch) noteDeclined(m *classifier.Model) error {
	for _, v := range b.accounts {
		var taught []*sighting
		var ids []tokenize.Identity
		for _, s := range v.seen {
			if s.Lesson.Act >= account.Presume {
				taught, ids = append(taught, s), append(ids, s.Identity)
			}
		}
		memories, err := m.RecallAll(ids...)
		if err != nil {
			return err
		}
		for i, s := range taught {
			s.Declined = memories[i].Label == "" && !memories[i].Sent
		}
	}
	return nil
}
