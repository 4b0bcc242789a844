package store

import "slices"

// The counts are a sparse matrix with a row for each feature. A table is compact
// and read in place; a countMap can change. Both answer the one question that a
// classifier asks, "which counts do these features have?", with a list of cells,
// and Merge adds such lists up.

// MaxColumns is the most columns that a matrix can have.
const MaxColumns = 1 << columnBits

const columnBits = 11

// A Cell is a count that is not zero, with its column and the position of its
// feature in the list that was looked up. Lists of cells are in order of
// position and then of column.
type Cell uint64

// NewCell returns a cell. The position must be below 1<<21.
func NewCell(position, column int, count int32) Cell {
	return Cell(position)<<(32+columnBits) | Cell(column)<<32 | Cell(uint32(count))
}

// Position returns the index of the cell's feature.
func (c Cell) Position() int { return int(c >> (32 + columnBits)) }

// Column returns the cell's column.
func (c Cell) Column() int { return int(c>>32) & (MaxColumns - 1) }

// Count returns the cell's count.
func (c Cell) Count() int32 { return int32(c) }

// Rows are the counts of some features. Those in Dense have one for each column, and no cells.
type Rows struct {
	Cells []Cell
	Dense [][]int32
}

// Len returns the number of features that have counts.
func (r Rows) Len() int { return rowsIn(r.Cells) + len(r.Dense) }

// A matrix is a table or a countMap.
type matrix interface {
	// Gather appends the cells of features to dst.
	Gather(dst []Cell, features []Feature) []Cell
	// Each calls visit with the cells of each feature that has any, at position 0.
	// They are valid only during the call. It uses some cores, as machine.Spread does,
	// and features that share a table's bucket share a core.
	Each(cores int, visit func(core int, f Feature, cells []Cell))
	// Cells returns the number of counts that are not zero.
	Cells() int

	// count adds the number of each feature's cells to buckets[feature>>shift].
	count(buckets []uint32, shift uint)
}

// Merge appends the sum of two lists of cells to dst.
func Merge(dst, a, b []Cell) []Cell {
	for len(a) > 0 && len(b) > 0 {
		switch x, y := a[0], b[0]; {
		case x>>32 < y>>32:
			dst, a = append(dst, x), a[1:]
		case x>>32 > y>>32:
			dst, b = append(dst, y), b[1:]
		default:
			if sum := x.Count() + y.Count(); sum != 0 {
				dst = append(dst, x>>32<<32|Cell(uint32(sum)))
			}
			a, b = a[1:], b[1:]
		}
	}
	return append(append(dst, a...), b...)
}

// rowsIn returns the number of features that have cells.
func rowsIn(cells []Cell) int {
	rows, last := 0, -1
	for _, c := range cells {
		rows += nonzero(uint64(c.Position() ^ last))
		last = c.Position()
	}
	return rows
}

// nonzero returns 1 unless x is 0, without a branch.
func nonzero(x uint64) int { return int((x | -x) >> 63) }

// Sum puts cells in order and adds up those in one place, in place.
func Sum(cells []Cell) []Cell {
	slices.Sort(cells)
	sum := cells[:0]
	for i, c := range cells {
		if i+1 < len(cells) && cells[i+1]>>32 == c>>32 {
			cells[i+1] = c>>32<<32 | Cell(uint32(c+cells[i+1]))
		} else if c.Count() != 0 {
			sum = append(sum, c)
		}
	}
	return sum
}
