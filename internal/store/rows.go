package store

import (
	"math/bits"
	"slices"
)

// An arena holds the rows of a wide countMap, in chunks that never move.
type arena struct {
	chunks [][]Cell
	free   [columnBits + 1][]int32 // outgrown places, by the log of their room
}

// A place is the index of a chunk, and below it an offset of chunkBits.
const chunkBits = 19

// A row is a slot's value in a wide countMap: its place, and its length with the
// log of its room above. Most features occur in one document only. Their rows
// are all that document's weights, held once: these have no room of their own.
type row [2]int32

func (r row) len() int     { return int(uint16(r[1])) }
func (r row) logRoom() int { return int(r[1] >> 16) }

func (a *arena) cells(r row) []Cell {
	if r[1] == 0 {
		return nil
	}
	return a.chunks[r[0]>>chunkBits][r[0]&(1<<chunkBits-1):][:r.len()]
}

// store returns a new row with the cells, and room for 1<<logRoom, or just for
// them if logRoom is 0.
func (a *arena) store(cells []Cell, logRoom int) row {
	r := row{1: int32(len(cells) | logRoom<<16)}
	if free := a.free[logRoom]; len(free) > 0 {
		r[0], a.free[logRoom] = free[len(free)-1], free[:len(free)-1]
	} else {
		size, last := max(len(cells), 1<<logRoom), len(a.chunks)-1
		if last < 0 || len(a.chunks[last])+size > cap(a.chunks[last]) {
			a.chunks, last = append(a.chunks, make([]Cell, 0, min(MaxColumns<<min(len(a.chunks), 10), 1<<chunkBits))), last+1
		}
		r[0] = int32(last<<chunkBits | len(a.chunks[last]))
		a.chunks[last] = a.chunks[last][:len(a.chunks[last])+size]
	}
	copy(a.cells(r), cells)
	return r
}

// add adds weights to a row that is not empty, and returns it.
func (a *arena) add(r row, weights []Cell) row {
	cells := a.cells(r)
	if r.logRoom() == 0 {
		r = a.store(cells, bits.Len(uint(len(cells)+len(weights)-1)|1))
		cells = a.cells(r)
	}
	for _, w := range weights {
		// A column's cell is never further along than its number, and in the
		// long rows of common features it is just about there.
		i := min(w.Column(), len(cells)-1)
		for i >= 0 && cells[i].Column() > w.Column() {
			i--
		}
		if i >= 0 && cells[i].Column() == w.Column() {
			cells[i] = NewCell(0, w.Column(), cells[i].Count()+w.Count())
			if cells[i].Count() == 0 {
				cells = slices.Delete(cells, i, i+1)
			}
			continue
		}
		if log := r.logRoom(); len(cells) == 1<<log {
			grown := a.store(cells, log+1)
			a.free[log], r, cells = append(a.free[log], r[0]), grown, a.cells(grown)
		}
		cells = append(cells, 0) // within its room
		for j := len(cells) - 1; j > i+1; j-- {
			cells[j] = cells[j-1]
		}
		cells[i+1] = w
	}
	if len(cells) == 0 {
		a.free[r.logRoom()] = append(a.free[r.logRoom()], r[0])
		return row{}
	}
	return row{r[0], int32(len(cells) | r.logRoom()<<16)}
}
