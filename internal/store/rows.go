package store

import (
	"math/bits"
	"slices"

	"github.com/chaff/chaff/internal/machine"
)

// A row is a slot's value in a wide countMap: its place in an arena, and its number of
// cells with its form above. It takes three forms as it grows:
//
//   - Most features occur in one document only. Their rows are all that
//     document's weights, held once and shared.
//   - A sparse row has its own cells, and its form is the log of their room.
//   - A dense row has a count for every column, which spares all searching. It takes
//     at most twice the memory of the sparse row that it stands for.
type row [2]int32

const shared, dense = 0, columnBits + 1

func newRow(place int32, cells, form int) row { return row{place, int32(cells | form<<16)} }

func (r row) len() int  { return int(uint16(r[1])) }
func (r row) form() int { return int(r[1] >> 16) }

// A pool hands out pieces of chunks that never move. A piece's place is the index of
// its chunk, and below it an offset of chunkBits.
type pool[T Cell | int32] [][]T

const chunkBits = 20

func (p pool[T]) at(place int32, size int) []T {
	return p[place>>chunkBits][place&(1<<chunkBits-1):][:size]
}

func (p *pool[T]) take(size int) (place int32) {
	last := len(*p) - 1
	if last < 0 || len((*p)[last])+size > cap((*p)[last]) {
		last++
		*p = append(*p, machine.Table[T](min(MaxColumns<<min(last, chunkBits), 1<<chunkBits))[:0])
	}
	chunk := &(*p)[last]
	place, *chunk = int32(last<<chunkBits|len(*chunk)), (*chunk)[:len(*chunk)+size]
	return place
}

func (p pool[T]) clone() (c pool[T]) {
	for _, chunk := range p {
		c = append(c, append(make([]T, 0, cap(chunk)), chunk...))
	}
	return c
}

// An arena holds the rows of a wide shard.
type arena struct {
	width  int
	sparse pool[Cell]
	dense  pool[int32]
	free   [dense + 1][]int32 // places that are no longer used, by form
	merged []Cell             // scratch space
}

// clone returns a copy that shares no memory with a.
func (a arena) clone() arena {
	a.sparse, a.dense, a.merged = a.sparse.clone(), a.dense.clone(), nil
	for form, places := range a.free {
		a.free[form] = slices.Clone(places)
	}
	return a
}

// cells returns those of a row that is not dense.
func (a *arena) cells(r row) []Cell {
	if r[1] == 0 {
		return nil
	}
	return a.sparse.at(r[0], r.len())
}

// counts returns those of a dense row.
func (a *arena) counts(r row) []int32 { return a.dense.at(r[0], a.width) }

// appendCells appends the cells of a row of any form, at a position.
func (a *arena) appendCells(dst []Cell, r row, position int) []Cell {
	n, at := len(dst), NewCell(position, 0, 0)
	dst = slices.Grow(dst, r.len()+1)[:n+r.len()+1]
	if r.form() != dense {
		for i, c := range a.cells(r) {
			dst[n+i] = at | c
		}
		return dst[:n+r.len()]
	}
	for column, count := range a.counts(r) {
		dst[n] = at | NewCell(0, column, count)
		n += nonzero(uint64(count))
	}
	return dst[:n]
}

// warm reads the memory of a batch of rows, as the function warm does that of slots.
func (a *arena) warm(rows []row) {
	var counts [batch][]int32
	var cells [batch]*Cell
	var nDense, nSparse int
	for _, r := range rows {
		if r.form() == dense {
			counts[nDense] = a.counts(r)
			nDense++
		} else if r[1] != 0 {
			cells[nSparse] = &a.sparse.at(r[0], 1)[0]
			nSparse++
		}
	}
	warmCounts(counts[:nDense])
	warmCells(cells[:nSparse])
}

//go:noinline
func warmCounts(rows [][]int32) (sum int32) {
	for _, counts := range rows {
		sum += counts[0] + counts[len(counts)/2] + counts[len(counts)-1]
	}
	return sum
}

//go:noinline
func warmCells(cells []*Cell) (sum Cell) {
	for _, c := range cells {
		sum += *c
	}
	return sum
}

// share returns a row of the cells that many slots can hold.
func (a *arena) share(cells []Cell) row {
	r := newRow(a.sparse.take(len(cells)), len(cells), shared)
	copy(a.cells(r), cells)
	return r
}

// own returns a row of the cells that has room for some more.
func (a *arena) own(cells []Cell, more int) row {
	form := bits.Len(uint(len(cells)+more-1) | 1)
	if 4<<form >= a.width {
		form = dense
	}
	r := newRow(0, len(cells), form)
	switch free := a.free[form]; {
	case len(free) > 0:
		r[0], a.free[form] = free[len(free)-1], free[:len(free)-1]
	case form == dense:
		r[0] = a.dense.take(a.width)
	default:
		r[0] = a.sparse.take(1 << form)
	}
	if form != dense {
		copy(a.cells(r), cells)
		return r
	}
	counts := a.counts(r) // all zero, since only an empty one is freed
	for _, c := range cells {
		counts[c.Column()] = c.Count()
	}
	return r
}

// add adds weights to a row that is not empty, and returns it.
func (a *arena) add(r row, weights []Cell) row {
	if form := r.form(); form == shared || form != dense && r.len()+len(weights) > 1<<form {
		if form != shared {
			a.free[form] = append(a.free[form], r[0])
		}
		r = a.own(a.cells(r), len(weights))
	}
	n := r.len()
	if r.form() == dense {
		counts := a.counts(r)
		for _, w := range weights {
			count := &counts[w.Column()]
			n -= nonzero(uint64(*count))
			*count += w.Count()
			n += nonzero(uint64(*count))
		}
	} else {
		a.merged = Merge(a.merged[:0], a.cells(r), weights)
		n = copy(a.sparse.at(r[0], 1<<r.form()), a.merged)
	}
	if n == 0 {
		a.free[r.form()] = append(a.free[r.form()], r[0])
		return row{}
	}
	return newRow(r[0], n, r.form())
}
