package store

import "sort"

// Export returns a state that has the counts of s in a table, and no documents or notes.
func (s *State) Export() *State {
	export := &State{Head: s.clone(), image: &image{table: s.wholeTable()}}
	export.Exported, export.RecordsSize, export.Extent.Notes, export.Pending = true, 0, 0, 0
	return export
}

// EachRow visits the counts of a state that has them in one place: an export, or
// one that is being refitted.
func (s *State) EachRow(visit func(f Feature, row []Cell)) {
	if s.changes != nil {
		s.changes.Each(visit)
	} else {
		s.image.table.Each(visit)
	}
}

// Prune leaves of each row what keep appends to dst, in a state as for EachRow. A
// document that was counted before can then no longer be subtracted.
func (s *State) Prune(keep func(dst []Cell, f Feature, row []Cell) []Cell) {
	var features []Feature
	var cells []Cell
	starts := []int{0}
	s.EachRow(func(f Feature, row []Cell) {
		if cells = keep(cells, f, row); len(cells) > starts[len(features)] {
			features, starts = append(features, f), append(starts, len(cells))
		}
	})
	s.image, s.changes = &image{table: buildTable(s.Width())}, newCountMap(s.Width(), len(features))
	for i := range features {
		s.changes.Add(features[i:i+1], cells[starts[i]:starts[i+1]], 1)
	}
	s.Pruned, s.Extent.Cells = true, len(cells)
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
