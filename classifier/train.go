package classifier

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// Train learns a batch, whole or not at all. A document that is known changes
// nothing; under another label it moves, unless a correction gave it its own.
// If anything changed, all documents are learned afresh, so that the result
// depends on the set of documents and not on how they came. Only a few presumed
// labels, such as a day adds to a large mail account, wait for a later refit.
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
		if vouched {
			report.Withdrawn += l.withdrawOutweighed(&t.edit, store.Identity{})
		}
		if report.Updated > 0 {
			t.dropObsolete()
		}
		switch {
		case t.err != nil:
			return t.err
		case t.isSlight():
			return t.applyEach()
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
	updated := next.succeeds(old, packed)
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

// slightShare is the percentage of a model's documents that may change with no refit.
const slightShare = 1

// isSlight reports whether the edit is too small to be worth a refit.
func (t *training) isSlight() bool {
	own, changes := t.own, len(t.edit.added)+len(t.edit.removed)
	if changes == 0 {
		return true
	}
	slight := changes <= percent(own.Classes.Documents(), slightShare) && len(own.Classes) == len(t.Classes)
	for _, m := range t.edit.added {
		class, found := own.Classes.Find(m.label)
		slight = slight && found && m.Presumed && m.spillSize == 0 && !t.dueForRefit(class, nil)
	}
	for _, r := range t.edit.removed {
		slight = slight && own.Class(r).Documents > changes && r.Reading == int32(own.Reading) && own.CanSubtract(r)
	}
	return slight
}

// applyEach makes the edit one document at a time, in order of identity.
func (t *training) applyEach() error {
	byIdentity := func(a, b store.Identity) int { return bytes.Compare(a[:], b[:]) }
	for _, id := range slices.SortedFunc(maps.Keys(t.edit.removed), byIdentity) {
		t.model.Alter(func() { t.replace(t.edit.removed[id], nil) })
	}
	slices.SortFunc(t.edit.added, func(a, b *member) int { return byIdentity(a.Identity, b.Identity) })
	for _, m := range t.edit.added {
		class, _ := t.own.Classes.Find(m.label)
		m.Class = int32(class)
		t.model.Alter(func() { t.replace(nil, &m.Record) })
	}
	return t.keepWithinCap(t.report)
}
