package store

import (
	"math/bits"
	"slices"

	"github.com/chaff/chaff/internal/machine"
)

// A countMap is a matrix that can change. Counts may be negative, so that it can
// hold the changes to a table. A feature's top bits choose its shard, and each shard
// can be changed by another core.
type countMap struct {
	shards []shard
	shift  uint // of a feature, to give its shard
	wide   bool // there are more than two columns
}

// A map has a shard for each core, up to maxShards, if it is made for minSharded features.
const maxShards, minSharded = 16, 4096

// newCountMap returns an empty map with room for some features.
func newCountMap(columns, features int) *countMap {
	shards := 1
	if features >= minSharded {
		shards = 1 << bits.Len(uint(min(machine.Cores(), maxShards)-1))
	}
	return newShardedMap(columns, features, shards)
}

// newShardedMap takes a number of shards that is a power of two.
func newShardedMap(columns, features, shards int) *countMap {
	m := &countMap{shards: make([]shard, shards), shift: uint(FeatureBits - bits.Len(uint(shards-1))), wide: columns > 2}
	for i := range m.shards {
		m.shards[i] = shard{wide: m.wide, bits: m.shift, rows: arena{width: columns}}
		m.shards[i].resize(features / shards)
	}
	return m
}

// clone returns a copy that shares no memory with m.
func (m *countMap) clone() *countMap {
	c := &countMap{shards: slices.Clone(m.shards), shift: m.shift, wide: m.wide}
	for i := range c.shards {
		s := &c.shards[i]
		s.slots, s.rows, s.mine = slices.Clone(s.slots), s.rows.clone(), nil
	}
	return c
}

func (m *countMap) shardOf(f Feature) *shard { return &m.shards[f>>(m.shift&63)] }

// Cells returns the number of counts that are not zero.
func (m *countMap) Cells() (n int) {
	for i := range m.shards {
		n += m.shards[i].cells
	}
	return n
}

// batch is how many look-ups have their cache misses in flight together.
const batch = 64

// find returns the slots of a batch of features, or the empty ones where they belong.
func (m *countMap) find(found *[batch]*slot, features []Feature) []*slot {
	slots := found[:len(features)]
	for i, f := range features {
		s := m.shardOf(f)
		slots[i] = &s.slots[s.home(f)]
	}
	warm(slots)
	for i, f := range features {
		if !slots[i].isFor(f) {
			slots[i] = m.shardOf(f).find(f)
		}
	}
	return slots
}

// warm reads slots in a short loop with no branch to mispredict, which lets the
// processor fetch them all at once.
//
//go:noinline
func warm(slots []*slot) (sum uint64) {
	for _, s := range slots {
		sum += s.key
	}
	return sum
}

// Gather implements matrix.
func (m *countMap) Gather(dst []Cell, features []Feature) []Cell {
	if m.wide {
		return m.gatherWide(Rows{Cells: dst}, features, false).Cells
	}
	var found [batch]*slot
	for start := 0; start < len(features); start += batch {
		n := len(dst)
		dst = slices.Grow(dst, 2*batch)[:n+2*batch]
		for i, at := range m.find(&found, features[start:min(start+batch, len(features))]) {
			v := at.v
			dst[n] = NewCell(start+i, 0, v[0])
			n += nonzero(uint64(v[0]))
			dst[n] = NewCell(start+i, 1, v[1])
			n += nonzero(uint64(v[1]))
		}
		dst = dst[:n]
	}
	return dst
}

// gatherWide appends the rows of features. It makes cells of dense ones, unless they are wanted whole.
func (m *countMap) gatherWide(dst Rows, features []Feature, whole bool) Rows {
	var found [batch]*slot
	for start := 0; start < len(features); start += batch {
		some := features[start:min(start+batch, len(features))]
		before := len(dst.Dense)
		for i, at := range m.find(&found, some) {
			switch r, a := row(at.v), &m.shardOf(some[i]).rows; {
			case whole && r.form() == dense:
				dst.Dense = append(dst.Dense, a.counts(r))
			case r[1] != 0:
				dst.Cells = a.appendCells(dst.Cells, r, start+i)
			}
		}
		warmCounts(dst.Dense[before:])
	}
	return dst
}

// Add adds sign times the weights, which are cells at position 0, to the row
// of each feature. It returns by how many the rows that are not empty grew.
func (m *countMap) Add(features []Feature, weights []Cell, sign int32) (rows int) {
	for i := range m.shards {
		rows += m.addToShard(i, features, weights, sign)
	}
	return rows
}

// addToShard is Add for those of the features that belong to one shard.
func (m *countMap) addToShard(i int, features []Feature, weights []Cell, sign int32) (rows int) {
	if len(weights) == 0 {
		return 0
	}
	s := &m.shards[i]
	if len(m.shards) > 1 {
		s.mine = slices.Grow(s.mine[:0], len(features))[:len(features)]
		mine, n, shift := s.mine, 0, m.shift&63
		for _, f := range features {
			mine[n] = f
			n += 1 - nonzero(f>>shift^uint64(i))
		}
		features = mine[:n]
	}
	s.reserve(len(features))
	signed := make([]Cell, 0, 32)
	for _, w := range weights {
		signed = append(signed, NewCell(0, w.Column(), sign*w.Count()))
	}
	alone := s.valueOf(signed)
	for some := range slices.Chunk(features, batch) {
		rows += s.add(some, signed, alone)
	}
	return rows
}

// put gives a feature that has no row the cells, of which there must be some.
func (m *countMap) put(f Feature, cells []Cell) {
	s := m.shardOf(f)
	s.reserve(1)
	*s.find(f) = slot{f | occupied, s.valueOf(cells)}
	s.used, s.cells = s.used+1, s.cells+len(cells)
}

// count implements matrix.
func (m *countMap) count(buckets []uint32, shift uint) {
	machine.Spread(machine.Cores(), len(m.shards), func(_, i int) { m.shards[i].count(buckets, shift) })
}

// Each implements matrix.
func (m *countMap) Each(cores int, visit func(core int, f Feature, cells []Cell)) {
	machine.Spread(cores, len(m.shards), func(core, i int) {
		m.shards[i].each(core, visit)
	})
}
