package classifier

import (
	"cmp"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/ledger"
	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/internal/stored"
)

// The size cap looks at what a model holds and not at how it happens to be
// stored, so that replicas which compact at different times stay equal.

func (st *state) tableSize() int { return counts.SizeFor(st.columns(), st.summary.Extent.Cells) }

// size bounds the size of the state's image in a file.
func (st *state) size() int {
	const header, perClass = 1024, maxClassName + 100
	data := st.tableSize() + st.summary.LedgerSize
	return header + perClass*len(st.summary.Classes) + data + sealed.SumsSize(data)
}

// budget is the most that size may be. It leaves room for the log, and is
// never so small that a model of many classes could hold nothing.
func (st *state) budget() int {
	limit := st.settings.MaxSize
	return max(int(min(limit-stored.LogLimit(limit), math.MaxInt)), 4*counts.SizeFor(st.columns(), 0))
}

// tableBudget bounds the table during a refit, and so the refit's memory.
func (st *state) tableBudget() int { return st.budget() / 2 }

// shrinkTable drops some of the members that have added weight.
func (f *fit) shrinkTable(learned []member) {
	f.drop(learned, (*ledger.Record).Weighs, func() bool { return f.own.tableSize() <= f.own.tableBudget()/4*3 })
}

// shrinkModel drops members until the model has room to grow by a tenth, if
// it is over its budget.
func (f *fit) shrinkModel() {
	st := f.own
	st.summary.LedgerSize = 0
	for i := range f.members {
		if m := &f.members[i]; m.label != "" {
			st.summary.LedgerSize += m.size()
		}
	}
	if st.size() > st.budget() {
		f.drop(f.members, func(*ledger.Record) bool { return true }, func() bool { return st.size() <= st.budget()/10*9 })
	}
}

// drop forgets eligible members until done: the least useful and oldest first,
// and corrections last. A class that is down to half of an equal share of the
// documents is spared until nothing else is left, and always keeps one.
func (f *fit) drop(members []member, eligible func(*ledger.Record) bool, done func() bool) {
	type candidate struct {
		*member
		rank float64
	}
	var candidates []candidate
	classes := f.own.summary.Classes
	left := make([]int, len(classes))
	for i := range members {
		if m := &members[i]; m.label != "" && eligible(&m.Record) {
			candidates = append(candidates, candidate{m, f.usefulness(m) + 1e9*float64(min(1, m.Corrections))})
			left[m.Class]++
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		// In the middle of a refit, those that have waited longest in vain for
		// another to share their features go first, and not the oldest.
		if len(members) < len(f.members) && a.rank+b.rank == 0 {
			return 0
		}
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.Sequence, b.Sequence))
	})
	// A class's share shrinks as documents go, so each round spares fewer.
	for total, before := len(candidates), -1; total != before; {
		before = total
		for _, c := range candidates {
			if done() {
				return
			}
			if c.label == "" || left[c.Class] <= max(1, total/len(classes)/2) {
				continue
			}
			r := c.Record
			if r.Weighs() {
				r.Packed = f.packed(c.member)
			}
			f.own.addRecord(&r, f.features, -1)
			f.own.summary.LedgerSize -= c.size()
			f.own.summary.Dropped++
			c.label, c.Packed = "", nil
			left[c.Class]--
			total--
		}
	}
}

// usefulness is the weight that a document added, times the share of its
// features that some other documents have too, but not most: a flood of random
// words surprises the model every time, and helps with nothing. It is rounded,
// so that age decides between documents that are about as useful.
func (f *fit) usefulness(m *member) (usefulness float64) {
	if !m.Weighs() {
		return 0
	}
	features, classes := f.load(m), len(f.own.summary.Classes)
	for zone, weights := range m.Weights {
		if len(weights) == 0 {
			continue
		}
		weight, all := int64(weights[0].Count()), int64(0) // the columns against classes come later
		for _, column := range f.own.summary.Columns[zone][:classes] {
			all += column.Weight
		}
		f.more = f.own.changes.Gather(f.more[:0], features[zone])
		shared, sum := 0, int64(0)
		for i, c := range f.more {
			if c.Column() < classes {
				sum += int64(c.Count())
			}
			if i+1 == len(f.more) || f.more[i+1].Position() != c.Position() {
				if sum > weight && 2*sum < all {
					shared++
				}
				sum = 0
			}
		}
		usefulness += float64(weight) / f.own.method.unit * float64(shared) / float64(len(features[zone]))
	}
	return math.Ceil(8 * math.Sqrt(usefulness))
}
