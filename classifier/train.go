package classifier

import (
	"fmt"

	"github.com/chaff/chaff/internal/store"
)

// Train learns a batch, whole or not at all. A document that is known changes
// nothing; under another label it moves, unless a correction gave it its own.
// If anything changed, all documents are learned afresh, so that the result
// depends on the set of documents and not on how they came. But a batch that is small
// beside a large model is only added to the counts, until the next Refit.
func (m *Model) Train(b *Batch) (report Report, err error) {
	if ours, theirs := m.Settings().reading(), b.reader.Settings().reading(); ours != theirs {
		return report, fmt.Errorf("the batch was read with the settings %+v, but the model's are %+v", theirs, ours)
	}
	err = m.write(func(l *learner) error {
		t := training{learner: l, spillReader: spillReader{spill: b.Spill}, edit: edit{spill: b.Spill}, tombstones: l.own.Tombstones(), report: &report}
		members, vouched := b.settle(l.Classes.Names(), &report), l.noteAccount(b)
		for i := range members {
			if members[i].label != "" {
				t.consider(&members[i])
			}
		}
		t.withdraw(b.withdrawn)
		report.Withdrawn += l.withdrawOutweighed(&t.edit, store.Identity{}, vouched...)
		if report.Updated > 0 {
			t.dropObsolete()
		}
		switch {
		case t.err != nil:
			return t.err
		case report.Updated == 0 && l.isSlight(t.edit):
			return l.applyEach(t.edit, &report)
		}
		return l.refit(t.edit, &report)
	})
	if err != nil {
		return Report{}, err
	}
	return report, nil
}

// A training compares a batch's documents with the model's.
type training struct {
	*learner
	spillReader
	edit       edit
	tombstones store.Tombstones
	report     *Report
}

// consider adds a member to the edit, unless that would change nothing.
func (t *training) consider(next *member) {
	old := t.own.Find(next.Identity)
	var packed []byte
	if next.named || next.label == Spam && t.hasNotes() {
		packed = t.packed(next)
	}
	next.fillFrom(old)
	updated := next.differsFrom(old, packed)
	next.Sequence = t.own.Sequence + 1
	relabelled := false
	switch {
	case old == nil && t.tombstones.Has(next.Identity, next.label):
		t.report.Skipped++
	case packed != nil && (old == nil || t.own.Class(old).Name != Spam) && t.isOutweighed(&next.Record, next.label, packed):
		t.report.Outweighed++
		return
	case old == nil:
		t.report.New++
		relabelled = true
	case t.own.Class(old).Name == next.label:
		t.report.Known++
	case old.Corrections == 0:
		t.report.Moved++
		relabelled = true
	default:
		t.report.Kept++
	}
	if updated {
		t.report.Updated++
	}
	confirmed := old != nil && old.Presumed && !next.Presumed
	if (relabelled || confirmed) && next.label == Spam && !next.Presumed && packed != nil {
		t.junk(packed)
	}
	if (updated || confirmed) && !relabelled {
		next.label, next.Corrections, next.Missed, next.Sequence = t.own.Class(old).Name, old.Corrections, old.Missed, old.Sequence
		next.Presumed = next.Presumed && old.MayBePresumed()
	}
	if updated || confirmed || relabelled {
		t.edit.put(next, old)
	}
}

func (t *training) withdraw(ids []store.Identity) {
	for _, id := range ids {
		if r := t.own.Find(id); r != nil && r.MayBePresumed() && t.edit.removed[r.Identity] == nil {
			t.retract(r)
			t.edit.remove(r)
			t.report.Withdrawn++
		}
	}
}
