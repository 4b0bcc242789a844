package store

import (
	"math/bits"
	"slices"

	"github.com/chaff/chaff/internal/machine"
)

// A shard is a hash table with linear probing, in which a feature's top bits choose
// its slot, so that growing it and building a table from it go through memory in order.
type shard struct {
	slots       []slot
	bits, shift uint // in which its features differ; and those of them below the slot's
	wide        bool
	used, cells int
	mine        []Feature // scratch space
	rows        arena     // if it is wide
}

// A slot of a narrow map holds its feature's two counts, so that one cache
// miss fetches all. That of a wide map holds a row.
type slot struct {
	key uint64 // the feature and the occupied bit, or 0
	v   [2]int32
}

const occupied = 1 << 63

// isFor reports whether a slot is that of f or is empty, in one test.
func (s *slot) isFor(f Feature) bool { return min(s.key, s.key^(f|occupied)) == 0 }

func (s *shard) home(f Feature) int { return int(f>>(s.shift&63)) & (len(s.slots) - 1) }

// find returns the slot of f or the empty slot where it belongs.
func (s *shard) find(f Feature) *slot {
	slots := s.slots
	for i := f >> (s.shift & 63); ; i++ {
		if at := &slots[int(i)&(len(slots)-1)]; at.isFor(f) {
			return at
		}
	}
}

// valueOf returns the value of a slot that has only some weights.
func (s *shard) valueOf(weights []Cell) (v [2]int32) {
	if s.wide {
		return s.rows.share(weights)
	}
	for _, w := range weights {
		v[w.Column()] = w.Count()
	}
	return v
}

// add adds weights to the rows of a batch of features, for which there must be room. A row
// that was empty gets the value alone. It returns by how many the rows that are not empty grew.
func (s *shard) add(features []Feature, weights []Cell, alone [2]int32) (rows int) {
	var homes [batch]*slot
	slots := homes[:len(features)]
	for i, f := range features {
		slots[i] = &s.slots[s.home(f)]
	}
	warm(slots)
	used := 0
	for i, f := range features {
		at := slots[i]
		if !at.isFor(f) {
			at = s.find(f)
		}
		used += 1 - nonzero(at.key)
		at.key, slots[i] = f|occupied, at
	}
	s.used += used
	if s.wide {
		return s.addWide(slots, weights, alone)
	}
	cells := 0
	for _, at := range slots {
		a, b := at.v[0], at.v[1]
		c, d := a+alone[0], b+alone[1]
		at.v = [2]int32{c, d}
		cells += nonzero(uint64(c)) + nonzero(uint64(d)) - nonzero(uint64(a)) - nonzero(uint64(b))
		rows += nonzero(uint64(c|d)) - nonzero(uint64(a|b))
	}
	s.cells += cells
	return rows
}

func (s *shard) addWide(slots []*slot, weights []Cell, alone row) (rows int) {
	var found [batch]row
	for i, at := range slots {
		found[i] = at.v
	}
	s.rows.warm(found[:len(slots)])
	for _, at := range slots {
		before, after := row(at.v), alone
		if before.len() > 0 {
			after = s.rows.add(before, weights)
		}
		at.v = after
		s.cells += after.len() - before.len()
		rows += nonzero(uint64(after.len())) - nonzero(uint64(before.len()))
	}
	return rows
}

// size returns the number of cells in a slot's row.
func (s *shard) size(at *slot) int {
	if s.wide {
		return row(at.v).len()
	}
	return nonzero(uint64(at.v[0])) + nonzero(uint64(at.v[1]))
}

// reserve makes room for so many more rows.
func (s *shard) reserve(extra int) {
	if 4*(s.used+extra) > 3*len(s.slots) {
		s.resize(extra)
	}
}

// resize drops the empty rows and makes room for extra more.
func (s *shard) resize(extra int) {
	old, live := s.slots, 0
	for i := range old {
		old[live] = old[i]
		live += nonzero(uint64(s.size(&old[i])))
	}
	size := bits.Len(uint(live+extra) * 3 / 2)
	s.slots, s.used, s.shift = machine.HashTable[slot](1<<size), live, s.bits-uint(size)
	for _, at := range old[:live] {
		*s.find(at.key &^ occupied) = at
	}
}

// each is Each of matrix, on one core.
func (s *shard) each(core int, visit func(core int, f Feature, cells []Cell)) {
	var keys [batch]uint64
	var rows [batch]row
	cells := make([]Cell, 2)
	for some := range slices.Chunk(s.slots, batch) {
		n := 0
		for i := range some {
			keys[n], rows[n] = some[i].key, some[i].v
			n += nonzero(uint64(s.size(&some[i])))
		}
		if s.wide {
			s.rows.warm(rows[:n])
		}
		for i, v := range rows[:n] {
			if s.wide {
				cells = s.rows.appendCells(cells[:0], v, 0)
				visit(core, keys[i]&^occupied, cells)
				continue
			}
			cells[0], cells[1] = NewCell(0, 0, v[0]), NewCell(0, 1, v[1])
			visit(core, keys[i]&^occupied, cells[1-nonzero(uint64(v[0])):1+nonzero(uint64(v[1]))])
		}
	}
}

func (s *shard) count(buckets []uint32, shift uint) {
	for i := range s.slots {
		if at := &s.slots[i]; at.key != 0 {
			buckets[at.key&^occupied>>(shift&63)] += uint32(s.size(at))
		}
	}
}
