package counts

import (
	"math/bits"
	"slices"

	"github.com/chaff/chaff/tokenize"
)

// A Map is a matrix that can change: a hash table with linear probing, in which
// a feature's top bits choose its slot, so that growing it and building a Table
// from it go through memory in order. Counts may be negative, so that a Map can
// hold the changes to a Table.
type Map struct {
	slots []slot
	used  int
	shift uint
	wide  bool   // there are more than two columns
	rows  []Cell // of a wide map; each has room for a power of two of cells
	cells int
}

// A slot of a narrow map holds its feature's two counts, so that one cache
// miss fetches all. That of a wide map holds its row's start and length.
type slot struct {
	key uint64 // the feature and the occupied bit, or 0
	v   [2]int32
}

const occupied = 1 << 63

// NewMap returns an empty map with room for some features.
func NewMap(columns, features int) *Map {
	m := &Map{wide: columns > 2}
	m.resize(features)
	return m
}

// Cells returns the number of counts that are not zero.
func (m *Map) Cells() int { return m.cells }

func (m *Map) home(f tokenize.Feature) int { return int(f >> (m.shift & 63)) }

// find returns the slot of f or the empty slot where it belongs.
func (m *Map) find(f tokenize.Feature, home int) *slot {
	key, slots := uint64(f)|occupied, m.slots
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
func (m *Map) warm(features []tokenize.Feature) (sum uint64) {
	for _, f := range features {
		sum += m.slots[m.home(f)].key
	}
	return sum
}

// Gather implements Matrix.
func (m *Map) Gather(dst []Cell, features []tokenize.Feature) []Cell {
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

func (m *Map) gatherWide(dst []Cell, features []tokenize.Feature, start int) []Cell {
	var rows [batch][2]int32
	for i, f := range features {
		rows[i] = m.find(f, m.home(f)).v
	}
	for i, row := range rows[:len(features)] {
		position, n := NewCell(start+i, 0, 0), len(dst)
		dst = append(dst, m.rows[row[0]:row[0]+row[1]]...)
		for added, j := dst[n:], 0; j < len(added); j++ {
			added[j] |= position
		}
	}
	return dst
}

// Add adds sign times the weights, which are cells at position 0, to the row
// of each feature. It returns by how many the rows that are not empty grew.
func (m *Map) Add(features []tokenize.Feature, weights []Cell, sign int32) (rows int) {
	if len(weights) == 0 {
		return 0
	}
	if 4*(m.used+len(features)) > 3*len(m.slots) {
		m.resize(len(features))
	}
	var narrow [2]int32
	signed := make([]Cell, 0, 32)
	for _, w := range weights {
		if m.wide {
			signed = append(signed, NewCell(0, w.Column(), sign*w.Count()))
		} else {
			narrow[w.Column()] = sign * w.Count()
		}
	}
	merged := make([]Cell, 0, 64)
	for i, f := range features {
		if i%batch == 0 {
			m.warm(features[i:min(i+batch, len(features))])
		}
		s := m.find(f, m.home(f))
		m.used += 1 - nonzero(s.key)
		s.key = uint64(f) | occupied
		before := m.size(s)
		if m.wide {
			merged = Merge(merged[:0], m.rows[s.v[0]:s.v[0]+s.v[1]], signed)
			m.store(s, merged)
		} else {
			s.v[0] += narrow[0]
			s.v[1] += narrow[1]
		}
		after := m.size(s)
		m.cells += after - before
		rows += nonzero(uint64(after)) - nonzero(uint64(before))
	}
	return rows
}

// size returns the number of cells in a slot's row.
func (m *Map) size(s *slot) int {
	if m.wide {
		return int(s.v[1])
	}
	return nonzero(uint64(s.v[0])) + nonzero(uint64(s.v[1]))
}

// store replaces a wide slot's row, moving it to the end if it has outgrown
// its room.
func (m *Map) store(s *slot, row []Cell) {
	if len(row) > room(int(s.v[1])) {
		s.v[0] = int32(len(m.rows))
		need := len(m.rows) + room(len(row))
		if need > cap(m.rows) {
			m.rows = slices.Grow(m.rows, need)
		}
		m.rows = m.rows[:need]
	}
	s.v[1] = int32(copy(m.rows[s.v[0]:], row))
}

func room(cells int) int {
	if cells == 0 {
		return 0
	}
	return 1 << bits.Len(uint(cells-1))
}

// resize drops the empty rows and makes room for extra more.
func (m *Map) resize(extra int) {
	old, oldRows, live := m.slots, m.rows, 0
	for i := range old {
		live += nonzero(uint64(m.size(&old[i])))
	}
	size := bits.Len(uint(live+extra) * 3 / 2)
	m.slots, m.used, m.shift = make([]slot, 1<<size), live, uint(tokenize.FeatureBits-size)
	// Rows are moved only when a good share of them is dead.
	tidy := m.wide && len(oldRows) > 4*m.cells
	if tidy {
		m.rows = nil
	}
	for _, s := range old {
		if m.size(&s) == 0 {
			continue
		}
		f := tokenize.Feature(s.key &^ occupied)
		to := m.find(f, m.home(f))
		if *to = s; tidy {
			to.v = [2]int32{}
			m.store(to, oldRows[s.v[0]:s.v[0]+s.v[1]])
		}
	}
}

// Each implements Matrix. The order is nearly ascending.
func (m *Map) Each(visit func(f tokenize.Feature, column int, count int32)) {
	for _, s := range m.slots {
		f := tokenize.Feature(s.key &^ occupied)
		if m.wide {
			for _, c := range m.rows[s.v[0] : s.v[0]+s.v[1]] {
				visit(f, c.Column(), c.Count())
			}
			continue
		}
		for column, count := range s.v {
			if count != 0 {
				visit(f, column, count)
			}
		}
	}
}
