package store

import "sort"

// Export returns a state that has the counts of s in a table, and no documents or notes.
func (s *State) Export() *State {
	export := &State{Head: s.clone(), image: &image{table: s.wholeTable()}}
	export.Exported, export.RecordsSize, export.Extent.Notes, export.Pending = true, 0, 0, 0
	return export
}

// EachRow visits the counts of a state that has them in one place: an export, or
// one that is being refitted. It does so on some cores, as machine.Spread does.
func (s *State) EachRow(cores int, visit func(core int, f Feature, row []Cell)) {
	for _, m := range s.matrices() {
		m.Each(cores, visit)
	}
}

// Prune leaves of each row what keep returns, in a state and on cores as for EachRow.
// That is to be so many rows. A document that was counted before can then no longer
// be subtracted.
func (s *State) Prune(cores, rows int, keep func(core int, f Feature, row []Cell) []Cell) {
	shards := 1
	if s.changes != nil {
		shards = len(s.changes.shards)
	}
	kept := newShardedMap(s.Width(), rows, shards)
	s.EachRow(cores, func(core int, f Feature, row []Cell) {
		if cells := keep(core, f, row); len(cells) > 0 {
			kept.put(f, cells) // in a shard that is this core's alone
		}
	})
	s.image, s.changes = &image{table: buildTable(s.Width(), 0)}, kept
	s.Pruned, s.Extent.Cells = true, kept.Cells()
}

// CellsWithin returns how many of the cells fit in an export of a size.
func (s *State) CellsWithin(size int) int {
	fewer := State{Head: s.Head}
	return sort.Search(s.Extent.Cells, func(n int) bool {
		fewer.Extent.Cells = n + 1
		return fewer.Size(0) > size
	})
}

// CanSubtract reports whether all the counts of a record, which may be nil, are there.
func (s *State) CanSubtract(r *Record) bool {
	return r == nil || !s.Pruned || !r.Weighs() || r.Sequence > s.Refitted
}
