package store

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A table, a map of changes to it, and the table built from both must all
// agree with a Go map.
func TestMatricesAgreeWithAPlainMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SampledFrom([]int{1, 2, 6, 40, 100, 2000}).Draw(t, "columns")
		// Features that differ only at the top or only at the bottom.
		features := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) Feature {
			return rapid.Uint64Range(0, 255).Draw(t, "top")<<32 | rapid.Uint64Range(0, 3).Draw(t, "bottom")
		}), 1, 150, rapid.ID).Draw(t, "features")
		want := map[Feature]map[int]int32{}
		for _, f := range features {
			want[f] = map[int]int32{}
		}
		type addition struct {
			features []Feature
			weight   Cell
		}
		var added []addition
		apply := func(m *countMap, a addition, sign int32) {
			m.Add(a.features, []Cell{a.weight}, sign)
			for _, f := range a.features {
				want[f][a.weight.Column()] += sign * a.weight.Count()
			}
		}
		change := func() *countMap {
			m := newShardedMap(columns, 0, rapid.SampledFrom([]int{1, 2, 16}).Draw(t, "shards"))
			for range rapid.IntRange(0, 30).Draw(t, "steps") {
				if last := len(added) - 1; last >= 0 && rapid.Bool().Draw(t, "undo") {
					apply(m, added[last], -1)
					added = added[:last]
					continue
				}
				a := addition{features[rapid.IntRange(0, len(features)).Draw(t, "from"):], NewCell(0, rapid.IntRange(0, columns-1).Draw(t, "column"), rapid.Int32Range(1, 1000).Draw(t, "count"))}
				apply(m, a, 1)
				added = append(added, a)
			}
			return m.clone()
		}
		first := change()
		table := buildTable(columns, first.Cells(), first)
		table.data = sealed(table.data.All(), table.data.Sums())
		changes := change()

		var cells []Cell
		for position, f := range features {
			for column, count := range want[f] {
				if count != 0 {
					cells = append(cells, NewCell(position, column, count))
				}
			}
		}
		slices.Sort(cells)
		sum := buildTable(columns, len(cells), &table, changes)
		if got := Merge(nil, table.Gather(nil, features), changes.Gather(nil, features)); !slices.Equal(got, cells) {
			t.Fatalf("layers give %x, want %x", got, cells)
		}
		if got := sum.Gather(nil, features); !slices.Equal(got, cells) || sum.Cells() != len(cells) || sum.data.Len() > tableSize(columns, len(cells)) {
			t.Fatalf("their sum gives %x in %d bytes, want %x", got, sum.data.Len(), cells)
		}
	})
}
