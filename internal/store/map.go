package store

import (
	"math/bits"
	"slices"
)

// A countMap is a matrix that can change: a hash table with linear probing, in which
// a feature's top bits choose its slot, so that growing it and building a table
// from it go through memory in order. Counts may be negative, so that a countMap can
// hold the changes to a table.
type countMap struct {
	slots []slot
	used  int
	shift uint
	wide  bool  // there are more than two columns
	rows  arena // of a wide map
	cells int
}

// A slot of a narrow map holds its feature's two counts, so that one cache
// miss fetches all. That of a wide map holds a row.
type slot struct {
	key uint64 // the feature and the occupied bit, or 0
	v   [2]int32
}

const occupied = 1 << 63

// newCountMap returns an empty map with room for some features.
func newCountMap(columns, features int) *countMap {
	m := &countMap{wide: columns > 2}
	m.resize(features)
	return m
}

// clone returns a copy that shares no memory with m.
func (m *countMap) clone() *countMap {
	c := newCountMap(2, m.used)
	c.wide = m.wide
	m.Each(func(f Feature, cells []Cell) { c.Add([]Feature{f}, cells, 1) })
	return c
}

// Cells returns the number of counts that are not zero.
func (m *countMap) Cells() int { return m.cells }

func (m *countMap) home(f Feature) int { return int(f >> (m.shift & 63)) }

// find returns the slot of f or the empty slot where it belongs.
func (m *countMap) find(f Feature, home int) *slot {
	key, slots := f|occupied, m.slots
	for i := home; ; i = (i + 1) & (len(slots) - 1) {
		if s := &slots[i]; min(s.key, s.key^key) == 0 {
			return s
		}
	}
}

// batch is how many look-ups have their cache misses in flight together.
const batch = 64

// warm reads the home slots of features in a loop with no branch to
// mispredict, which lets the processor fetch them all at once.
//
//go:noinline
func (m *countMap) warm(features []Feature) (sum uint64) {
	for _, f := range features {
		sum += m.slots[m.home(f)].key
	}
	return sum
}

// Gather implements matrix.
func (m *countMap) Gather(dst []Cell, features []Feature) []Cell {
	for start := 0; start < len(features); start += batch {
		some := features[start:min(start+batch, len(features))]
		m.warm(some)
		if m.wide {
			dst = m.gatherWide(dst, some, start)
			continue
		}
		n := len(dst)
		dst = slices.Grow(dst, 2*batch)[:n+2*batch]
		for i, f := range some {
			v := m.find(f, m.home(f)).v
			dst[n] = NewCell(start+i, 0, v[0])
			n += nonzero(uint64(v[0]))
			dst[n] = NewCell(start+i, 1, v[1])
			n += nonzero(uint64(v[1]))
		}
		dst = dst[:n]
	}
	return dst
}

func (m *countMap) gatherWide(dst []Cell, features []Feature, start int) []Cell {
	var rows [batch][]Cell
	total := 0
	for i, f := range features {
		rows[i] = m.rows.cells(m.find(f, m.home(f)).v)
		total += len(rows[i])
	}
	warmRows(rows[:len(features)])
	n := len(dst)
	dst = slices.Grow(dst, total)[:n+total]
	for i, row := range rows[:len(features)] {
		position, to := NewCell(start+i, 0, 0), dst[n:][:len(row)]
		for j, c := range row {
			to[j] = position | c
		}
		n += len(row)
	}
	return dst
}

//go:noinline
func warmRows(rows [][]Cell) (sum Cell) {
	for _, row := range rows {
		if len(row) > 0 {
			sum += row[0] + row[len(row)-1]
		}
	}
	return sum
}

// Add adds sign times the weights, which are cells at position 0, to the row
// of each feature. It returns by how many the rows that are not empty grew.
func (m *countMap) Add(features []Feature, weights []Cell, sign int32) (rows int) {
	if len(weights) == 0 {
		return 0
	}
	if 4*(m.used+len(features)) > 3*len(m.slots) {
		m.resize(len(features))
	}
	var alone [2]int32 // the value of a slot that has only these weights
	signed := make([]Cell, 0, 32)
	for _, w := range weights {
		signed = append(signed, NewCell(0, w.Column(), sign*w.Count()))
		if !m.wide {
			alone[w.Column()] = sign * w.Count()
		}
	}
	if m.wide {
		alone = m.rows.store(signed, 0)
	}
	for i, f := range features {
		if i%batch == 0 {
			m.warm(features[i:min(i+batch, len(features))])
		}
		s := m.find(f, m.home(f))
		m.used += 1 - nonzero(s.key)
		s.key = f | occupied
		before := m.size(s)
		if m.wide && before > 0 {
			s.v = m.rows.add(s.v, signed)
		} else {
			s.v[0] += alone[0]
			s.v[1] += alone[1]
		}
		after := m.size(s)
		m.cells += after - before
		rows += nonzero(uint64(after)) - nonzero(uint64(before))
	}
	return rows
}

// size returns the number of cells in a slot's row.
func (m *countMap) size(s *slot) int {
	if m.wide {
		return row(s.v).len()
	}
	return nonzero(uint64(s.v[0])) + nonzero(uint64(s.v[1]))
}

// resize drops the empty rows and makes room for extra more.
func (m *countMap) resize(extra int) {
	old, live := m.slots, 0
	for i := range old {
		old[live] = old[i]
		live += nonzero(uint64(m.size(&old[i])))
	}
	size := bits.Len(uint(live+extra) * 3 / 2)
	m.slots, m.used, m.shift = make([]slot, 1<<size), live, uint(FeatureBits-size)
	for _, s := range old[:live] {
		f := s.key &^ occupied
		*m.find(f, m.home(f)) = s
	}
}

// Each implements matrix. The order is nearly ascending.
func (m *countMap) Each(visit func(f Feature, cells []Cell)) {
	var some [batch]slot
	var rows [batch][]Cell
	narrow := make([]Cell, 2*batch)
	for first := 0; first < len(m.slots); first += batch {
		n := 0
		for i := first; i < min(first+batch, len(m.slots)); i++ {
			some[n] = m.slots[i]
			n += nonzero(uint64(m.size(&m.slots[i])))
		}
		for i, s := range some[:n] {
			if m.wide {
				rows[i] = m.rows.cells(s.v)
				continue
			}
			narrow[2*i], narrow[2*i+1] = NewCell(0, 0, s.v[0]), NewCell(0, 1, s.v[1])
			rows[i] = narrow[2*i+1-nonzero(uint64(s.v[0])) : 2*i+1+nonzero(uint64(s.v[1]))]
		}
		warmRows(rows[:n])
		for i, s := range some[:n] {
			visit(s.key&^occupied, rows[i])
		}
	}
}

// count implements matrix.
func (m *countMap) count(buckets []uint32, shift uint) {
	for i := range m.slots {
		s := &m.slots[i]
		buckets[s.key&^occupied>>(shift&63)] += uint32(m.size(s))
	}
}
