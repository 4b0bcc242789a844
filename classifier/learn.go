package classifier

import (
	"bytes"

	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// A Report counts what learning did with the documents that it was given.
type Report struct {
	New     int
	Known   int // already learned under that label, or given again
	Moved   int // from another class
	Kept    int // under another label, which a correction gave them
	Skipped int // not learned, since the size cap has forgotten them before

	// Updated counts the documents, among those that the model had, whose features
	// were replaced: by a new text under their ID, or by this release's reading.
	Updated int

	// Withdrawn counts the documents with presumed labels that were taken back out.
	// Outweighed counts those presumed spam that were left out for their senders' sake.
	Withdrawn, Outweighed int

	Reinforced bool       // a repeated correction added weight
	Conflicts  []Conflict // documents that a batch gave several labels
	Dropped    int        // documents forgotten to stay within the size cap
}

// A member is a document that is being learned.
type member struct {
	store.Record
	label       string
	named, bare bool // it is known by an ID; and has nothing else

	spillAt   int64 // where its reading is, if not in Packed
	spillSize int
}

func newMember(label string, d *tokenize.Digest) member {
	m := member{Record: store.Record{Identity: d.Identity, Reading: int32(d.Version), Packed: d.Packed}, label: label, named: d.Named}
	if d.Named {
		features, _ := store.CountPacked(d.Packed) // Digest has checked it
		m.bare = features == 0
	}
	return m
}

func (m *member) size() int { return m.Size() + m.spillSize }

func (m *member) readingSize() int { return len(m.Packed) + m.spillSize }

// weight returns what it added for its class.
func (m *member) weight() (sum int) {
	for _, weights := range m.Weights {
		if len(weights) > 0 {
			sum += int(weights[0].Count()) // the columns against classes come later
		}
	}
	return sum
}

// fillFrom gives a member that is only an ID the reading of the record, if any,
// that the model has of it.
func (m *member) fillFrom(old *store.Record) {
	if old != nil && m.bare {
		m.Reading, m.Packed, m.spillSize = old.Reading, old.Packed, 0
	}
}

// differsFrom reports whether m, whose reading is packed, has other features than that record.
func (m *member) differsFrom(old *store.Record, packed []byte) bool {
	return old != nil && !m.bare && (old.Reading < m.Reading || m.named && !bytes.Equal(old.Packed, packed))
}

// Learn learns one document as a correction: its label is trusted fully, it
// gets a bounded extra weight until its verdict holds, and more if it is learned
// again, and no later batch can relabel it. The label matches in any letter case.
//
// A correction of mail from spam to another class vouches for its sender, until
// one to spam.
func (m *Model) Learn(label string, doc Document) (report Report, err error) {
	if err := store.CheckLabel(label); err != nil {
		return report, err
	}
	if doc, err = m.Digest(doc); err != nil {
		return report, err
	}
	next := newMember(label, doc.Digest)
	if err := m.write(func(l *learner) error { return l.correct(&next, &report) }); err != nil {
		return Report{}, err
	}
	return report, nil
}

func (l *learner) correct(next *member, report *Report) error {
	next.label = store.Spell(l.Classes.Names(), next.label)
	own, old := l.own, l.own.Find(next.Identity)
	if old == nil && next.bare {
		return ErrNoText
	}
	next.fillFrom(old)
	updated := next.differsFrom(old, next.Packed)
	before, _ := l.judge(l.load(next.Packed), nil) // only a prior can fail it
	next.Corrections, next.Sequence = 1, own.Sequence+1
	next.Missed = before.Label != next.label || before.LogOdds() < before.threshold-before.caution
	known := old != nil && own.Class(old).Name == next.label
	switch {
	case old == nil:
		report.New = 1
	case known:
		report.Known = 1
	default:
		report.Moved = 1
	}
	if updated {
		report.Updated = 1
	}
	if known && old.Corrections > 0 {
		next.Corrections, next.Missed = old.Corrections, old.Missed
	}

	var e edit
	switch wasSpam := before.Verdict() == Spam || old != nil && own.Class(old).Name == Spam; {
	case next.label == Spam:
		l.junk(next.Packed)
	case wasSpam:
		report.Withdrawn = l.withdrawOutweighed(&e, next.Identity, l.vouch(next.Packed, store.Rescued))
	}
	class, found := own.Classes.Find(next.label)
	next.Class = int32(class)
	if l.isSlight(e) {
		l.subtract(e)
		e = edit{}
	}
	switch {
	case !found || len(own.Classes) < len(l.Classes) || !known && l.dueForRefit(class, old) || len(e.removed) > 0,
		(!known || updated) && !own.CanSubtract(old):
		e.put(next, old)
		e.brief = l.mayBeBrief()
		return l.refit(e, report)
	case known && !updated:
		l.model.Alter(func() { report.Reinforced = l.repeat(old, next.Missed) })
	default:
		l.model.Alter(func() { l.replace(old, &next.Record) })
	}
	return l.keepWithinCap(report)
}

func (l *learner) keepWithinCap(report *Report) error {
	if l.own.Fits() {
		return nil
	}
	return l.refit(edit{}, report)
}

// replace takes out one record and learns another. Either may be nil.
func (l *learner) replace(old, r *store.Record) {
	if old != nil {
		l.add(old, l.load(old.Packed), -1)
	}
	if r != nil {
		reading := l.load(r.Packed)
		l.chooseWeights(r, reading, 1)
		l.add(r, reading, 1)
		l.reinforce(r, reading, r.Corrections)
	}
	l.own.Log(old, r)
}

// repeat corrects a document that already has its label, and reports whether
// that took more weight. The weight that it has stays, so that repeating a
// correction that holds changes no score.
func (l *learner) repeat(old *store.Record, missed bool) (reinforced bool) {
	r := *old
	if old.Corrections < maxCorrections {
		reinforced = l.reinforce(&r, l.load(old.Packed), 1)
	}
	if reinforced || old.Corrections == 0 {
		r.Corrections, r.Missed, r.Presumed = r.Corrections+1, missed, false
		l.own.Count(old, -1)
		l.own.Count(&r, 1)
		l.own.Log(old, &r)
	}
	return reinforced
}
