package store

import (
	"maps"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/machine"
)

// An image is a model's counts and documents at one moment. It never changes.
type image struct {
	table  table
	ledger ledger
}

// A State is a model's documents and the sum of their weights: an image, and
// what has happened since. Its methods report damage by Fail.
type State struct {
	Head
	image      *image
	checkpoint image // of what had changed by some time; it may be empty

	// What has changed since then.
	changes *countMap // to the counts; nil if there are none
	log     []change
	recent  map[Identity]*Record // nil for one that was removed
	earlier []*Record            // of those in the log, the ones that reading 1 made
	noted   map[Subject]Facts

	measurer Gatherer // for Add
}

// A change removes a document, adds one or replaces one, or sets a note. It carries
// all that is needed to apply it without reading the image.
type change struct {
	removed, added *Record
	note           note
	extent         Extent // afterwards
}

// NewState returns a state that knows the classes but no documents, with room
// for the counts of some features.
func NewState(settings Settings, method Method, classes []string, features int) *State {
	s := &State{Head: Head{Settings: settings, Method: method}}
	s.Sharpness = method.Sharpness
	for _, name := range classes {
		s.Classes = append(s.Classes, Class{Name: name})
	}
	for zone := range s.Columns {
		s.Columns[zone] = make([]Column, s.Width())
	}
	s.image = &image{table: buildTable(s.Width(), 0)}
	if features > 0 {
		s.changes = newCountMap(s.Width(), features)
	}
	return s
}

// Clone returns a state that later changes to s leave alone.
func (s *State) Clone() *State {
	c := &State{s.clone(), s.image, s.checkpoint, nil, slices.Clip(s.log), maps.Clone(s.recent), slices.Clip(s.earlier), maps.Clone(s.noted), Gatherer{}}
	if s.changes != nil {
		c.changes = s.changes.clone()
	}
	return c
}

// matrices returns the parts whose sum the counts are: the image's table, the
// checkpoint's, and any changes.
func (s *State) matrices() []matrix {
	if s.changes == nil {
		return []matrix{&s.image.table, &s.checkpoint.table}
	}
	return []matrix{&s.image.table, &s.checkpoint.table, s.changes}
}

func (s *State) hasTable() bool { return s.image.table.Cells()+s.checkpoint.table.Cells() > 0 }

// wholeTable returns the counts as one table.
func (s *State) wholeTable() table {
	if s.changes == nil && s.checkpoint.table.Cells() == 0 {
		return s.image.table
	}
	return buildTable(s.Width(), s.Extent.Cells, s.matrices()...)
}

// A Gatherer looks up counts, and keeps its buffers from one call to the next.
type Gatherer struct {
	sum, part, spare []Cell
	dense            [][]int32
}

// GatherRows is Gather, but leaves the dense rows of a state that has no table as
// they are, which is quicker. They are valid until the state changes.
func (g *Gatherer) GatherRows(s *State, features []Feature) Rows {
	if s.hasTable() || s.changes == nil || !s.changes.wide {
		return Rows{Cells: g.Gather(s, features)}
	}
	rows := s.changes.gatherWide(Rows{g.sum[:0], g.dense[:0]}, features, true)
	g.sum, g.dense = rows.Cells, rows.Dense
	return rows
}

// Gather returns the cells of features, which are valid until the next call.
func (g *Gatherer) Gather(s *State, features []Feature) []Cell {
	g.sum = g.sum[:0]
	for _, m := range s.matrices() {
		switch {
		case m.Cells() == 0:
		case len(g.sum) == 0:
			g.sum = m.Gather(g.sum, features)
		default:
			g.part = m.Gather(g.part[:0], features)
			g.sum, g.spare = Merge(g.spare[:0], g.sum, g.part), g.sum
		}
	}
	return g.sum
}

// Class returns a record's class.
func (s *State) Class(r *Record) *Class {
	if int(r.Class) >= len(s.Classes) {
		Fail("a document belongs to no class")
	}
	return &s.Classes[r.Class]
}

// Add adds weights to the rows of a zone's features, or with a sign of -1 takes
// them away.
func (s *State) Add(zone int, features []Feature, weights []Cell, sign int32) {
	if len(weights) == 0 || !s.hasTable() {
		s.addCounts(zone, features, weights, sign)
		return
	}
	// Only their sum with the table tells which rows and cells come and go.
	distinct, extent := features, s.Extent
	if s.IsTextbook() {
		distinct = slices.Compact(slices.Sorted(slices.Values(features)))
	}
	measure := func(sign int) {
		cells := s.measurer.Gather(s, distinct)
		extent.Vocabulary[zone] += sign * rowsIn(cells)
		extent.Cells += sign * len(cells)
	}
	measure(-1)
	s.addCounts(zone, features, weights, sign)
	measure(1)
	s.Extent = extent
}

// addCounts is Add, but keeps the extent right only if the tables are empty.
func (s *State) addCounts(zone int, features []Feature, weights []Cell, sign int32) {
	if len(weights) == 0 {
		return
	}
	s.addTotals(zone, len(features), weights, sign)
	s.Extent.Vocabulary[zone] += s.changes.Add(features, weights, sign)
	s.Extent.Cells = s.changes.Cells()
}

// addTotals adds weights to their columns' sums, and makes ready for their counts.
func (s *State) addTotals(zone, features int, weights []Cell, sign int32) {
	for _, w := range weights {
		if w.Column() >= s.Width() {
			Fail("a document's weight belongs to no class")
		}
		column, weight := &s.Columns[zone][w.Column()], int64(sign*w.Count())
		column.Weight += weight
		column.Total += weight * int64(features)
	}
	if s.changes == nil {
		s.changes = newCountMap(s.Width(), features)
	}
}

// AddAll is AddWeights for many documents, on some cores, in a state that has no table.
func (s *State) AddAll(cores int, weights [][Zones][]Cell, readings []Reading) {
	for i := range weights {
		for zone := range Zones {
			s.addTotals(zone, len(readings[i].Counted(zone)), weights[i][zone], 1)
		}
	}
	var grown [maxShards][Zones]int
	machine.Spread(cores, len(s.changes.shards), func(_, shard int) {
		for i := range weights {
			for zone := range Zones {
				grown[shard][zone] += s.changes.addToShard(shard, readings[i].Counted(zone), weights[i][zone], 1)
			}
		}
	})
	for _, rows := range grown {
		s.Extent.Vocabulary[Body] += rows[Body]
		s.Extent.Vocabulary[Header] += rows[Header]
	}
	s.Extent.Cells = s.changes.Cells()
}

// AddWeights calls Add with each of a document's zones.
func (s *State) AddWeights(r *Record, reading *Reading, sign int32) {
	for zone, weights := range r.Weights {
		s.Add(zone, reading.Counted(zone), weights, sign)
	}
}

// Count adds a document to its class's numbers, or takes it away.
func (s *State) Count(r *Record, sign int) {
	c := s.Class(r)
	c.Documents += sign
	if r.Corrections > 0 {
		c.Corrected += sign
	}
	if r.Missed {
		c.Missed += sign
	}
}

// Log records that a document was removed, added or replaced, once its counts
// and weights have been.
func (s *State) Log(removed, added *Record) {
	if s.recent == nil {
		s.recent = map[Identity]*Record{}
	}
	if removed != nil {
		s.recent[removed.Identity] = nil
		s.RecordsSize -= removed.Size()
	}
	if added != nil {
		s.recent[added.Identity] = added
		s.RecordsSize += added.Size()
		s.Sequence = max(s.Sequence, added.Sequence)
		if added.Reading == 1 {
			s.earlier = append(s.earlier, added)
		}
	}
	s.Pending++
	s.log = append(s.log, change{removed: removed, added: added, extent: s.Extent})
}

// replay applies a document of the log, or takes it away, but for the extent.
func (s *State) replay(r *Record, buf *Reading, sign int32) {
	if r == nil {
		return
	}
	s.Count(r, int(sign))
	if r.Weighs() {
		buf.Load(r.Packed)
		buf.Restrict(s.Reading)
		for zone, weights := range r.Weights {
			s.addCounts(zone, buf.Counted(zone), weights, sign)
		}
	}
}

// Seal returns a state with no log. It has the counts of s, which it uses up,
// and n documents whose sizes add up to s.RecordsSize.
func (s *State) Seal(n int, record func(i int) *Record, tombstones Tombstones) *State {
	sealed := &image{table: s.wholeTable()}
	s.changes = nil // frees the memory for the documents
	sealed.ledger = buildLedger(n, s.RecordsSize, record, sortedNotes(s.allNotes()), tombstones.sorted())
	return &State{Head: s.clone(), image: sealed}
}

// Compacted returns the state with its log folded into its image.
func (s *State) Compacted(tombstones Tombstones) *State {
	spare, records := *s, s.Records()
	return spare.Seal(len(records), func(i int) *Record { return &records[i] }, tombstones)
}

// TableSize returns the bytes that the counts take in a file.
func (s *State) TableSize() int { return tableSize(s.Width(), s.Extent.Cells) }

// Size bounds the size of an image of the state with so many bytes of
// documents. It does not depend on how the state happens to be stored, so
// replicas that compact at different times stay equal.
func (s *State) Size(documents int) int {
	const header, perClass = 1536, MaxLabelSize + 100
	data := s.TableSize() + documents + noteSize*s.Extent.Notes
	return header + len(s.Settings.TextColumns) + perClass*len(s.Classes) + data + sumsSize(data)
}

// Budget is the most that Size may be. It leaves room for the log, and is never
// so small that a model of many classes could hold nothing.
func (s *State) Budget() int {
	return max(int(min(s.Settings.MaxSize-logRoom(s.Settings), math.MaxInt)), 4*tableSize(s.Width(), 0))
}

// Fits reports whether the state is within its budget.
func (s *State) Fits() bool {
	return s.Size(s.RecordsSize+tombstoneSize*s.image.ledger.tombstones) <= s.Budget()
}
