package classifier

import (
	"maps"
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// A refit of a large model takes seconds, and a few changes hardly alter its result.
// So those are made in the counts, and the refit waits. This file says for how long.

const (
	refitGrowth   = 10   // the percentage by which a class may grow, or a model change, between refits
	slightPercent = 1    // the percentage of a model's documents that one edit may change with no refit
	largeModel    = 1000 // documents; a refit of fewer is too quick to be worth putting off
)

// Refit learns all the documents afresh, if any have changed since that was last
// done. The model then depends on its documents alone, and not on how they came.
func (m *Model) Refit() (report Report, err error) {
	err = m.write(func(l *learner) error {
		if l.own.Pending == 0 {
			return nil
		}
		return l.refit(edit{}, &report)
	})
	return report, err
}

// isSlight reports whether an edit is too small to be worth a refit.
func (l *learner) isSlight(e edit) bool {
	own, changes := l.own, len(e.added)+len(e.removed)
	if changes == 0 {
		return true
	}
	documents := own.Classes.Documents()
	slight := documents >= largeModel && len(own.Classes) == len(l.Classes) && l.canSubtract(e) &&
		changes <= percent(documents, slightPercent) && own.Pending+changes <= percent(documents, refitGrowth)
	added := make([]int, len(own.Classes))
	for _, m := range e.added {
		class, found := own.Classes.Find(m.label)
		if !found {
			return false
		}
		added[class]++
		slight = slight && !hasGrown(own.Classes[class].Documents+added[class], own.Classes[class].AtRefit)
	}
	return slight
}

// canSubtract reports whether the counts of all that an edit removes are there, and
// every class would be left with a document.
func (l *learner) canSubtract(e edit) bool {
	removed := make([]int, len(l.own.Classes))
	for _, r := range e.removed {
		documents := l.own.Class(r).Documents
		removed[r.Class]++
		if removed[r.Class] == documents || !l.own.CanSubtract(r) {
			return false
		}
	}
	return true
}

// applyEach makes an edit one document at a time, in order of identity.
func (l *learner) applyEach(e edit, report *Report) error {
	spilled := spillReader{spill: e.spill}
	for _, m := range e.added {
		m.Packed, m.spillSize = slices.Clone(spilled.packed(m)), 0
	}
	if spilled.err != nil {
		return spilled.err
	}
	l.subtract(e)
	slices.SortFunc(e.added, func(a, b *member) int { return store.CompareIdentities(a.Identity, b.Identity) })
	for _, m := range e.added {
		class, _ := l.own.Classes.Find(m.label)
		m.Class = int32(class)
		l.model.Alter(func() { l.replace(nil, &m.Record) })
	}
	return l.keepWithinCap(report)
}

// subtract takes out what an edit removes.
func (l *learner) subtract(e edit) {
	for _, id := range slices.SortedFunc(maps.Keys(e.removed), store.CompareIdentities) {
		l.model.Alter(func() { l.replace(e.removed[id], nil) })
	}
}

// Among many small classes of text, one would grow by a tenth at nearly every correction.
// There the whole model has to. But a class that corrections alone make many times larger
// takes the others' documents, so a brief refit follows such a spurt.
const spurtFactor, minSpurt = 8, 20

// dueForRefit reports whether one more document of a class calls for a refit, or
// moving it from old empties another.
func (l *learner) dueForRefit(class int, old *store.Record) bool {
	c := l.own.Classes[class]
	grown := !l.IsTextbook() && hasGrown(c.Documents+1, c.AtRefit)
	if l.hasSmallClasses() {
		grown = l.hasGrownWhole() || c.Documents+1 >= max(spurtFactor*c.AtRefit, minSpurt)
	}
	return grown || old != nil && l.own.Class(old).Documents == 1
}

func (l *learner) hasSmallClasses() bool { return l.isText() && len(l.Classes) > 2 }

// mayBeBrief reports whether the refit for a correction may be brief. Once half of the
// documents have come since a whole one, it is time for another.
func (l *learner) mayBeBrief() bool {
	return l.hasSmallClasses() && !l.hasGrownWhole() && 2*l.own.Pending < l.own.Classes.Documents()
}

// hasGrownWhole reports whether one more document makes the model grow by refitGrowth.
func (l *learner) hasGrownWhole() bool {
	atRefit := 0
	for _, c := range l.own.Classes {
		atRefit += c.AtRefit
	}
	return hasGrown(l.own.Classes.Documents()+1, atRefit)
}

func hasGrown(now, before int) bool { return 100*now >= (100+refitGrowth)*before }
