package classifier

import (
	"fmt"
	"math"

	"github.com/chaff/chaff/internal/store"
)

// Most counts hardly move a score: they come from one easy document, or are alike for
// and against a class. Pruning drops those that say least. The columns' totals stay, so
// each count that is left means what it did.

// minPruned is the size of table to which a refit prunes, where the cap allows. It holds the
// 1.5 million counts with which 20 Newsgroups does as well as with all 11 million.
const minPruned = 16_000_000

// pruneTable prunes the counts of text to half the size of its documents, if they
// are larger than those, and reports whether it did. Under a low size cap it prunes
// them to half of their room. Mail has small tables, which stay whole.
func (f *refit) pruneTable() bool {
	own, room := f.own, f.tableRoom()
	size := min(max(minPruned, readingSize(f.members)/2), room/2)
	if !f.isText() || f.base != nil || own.TableSize() <= 2*size {
		return false
	}
	prune(own, own.CellsWithin(size))
	return true
}

// Export returns a model with counts alone, which cannot learn. Unless maxSize is 0,
// its file takes at most so many bytes, and kept is the share of counts that fit.
// It does not include a base, and may share the memory of m: write it while that is open.
func (m *Model) Export(maxSize int64) (export *Model, kept float64, err error) {
	err = store.Of(m).Read(func(own *store.State) error {
		state := own.Export()
		if maxSize > 0 && int64(state.Size(0)) > maxSize {
			cells := state.CellsWithin(int(maxSize))
			if cells == 0 {
				return fmt.Errorf("%d bytes hold none of this model's counts: allow more", maxSize)
			}
			prune(state, cells)
			state = state.Export()
		}
		export, kept = store.Attach(new(Model), store.NewModel(state)), 1
		if own.Extent.Cells > 0 {
			kept = float64(state.Extent.Cells) / float64(own.Extent.Cells)
		}
		return nil
	})
	return export, kept, err
}

// prune leaves at most so many cells.
func prune(s *store.State, cells int) {
	p := newPruner(&s.Head)
	var histogram [grades]int
	s.EachRow(func(f store.Feature, row []store.Cell) {
		for _, grade := range p.grade(f, row) {
			histogram[grade]++
		}
	})
	least := grades
	for ; least > 0 && histogram[least-1] <= cells; least-- {
		cells -= histogram[least-1]
	}
	s.Prune(func(dst []store.Cell, f store.Feature, row []store.Cell) []store.Cell {
		for i, grade := range p.grade(f, row) {
			if grade >= least {
				dst = append(dst, row[i])
			}
		}
		return dst
	})
}

// A grade is the top bits of a float32, which tell apart numbers 0.4% apart.
const gradeShift, grades = 15, 1 << 16

// A pruner grades cells by how far the likelihood ratio that they make is from 1.
type pruner struct {
	*store.Head
	alpha  [store.Zones]float64   // in the unit of counts
	totals [store.Zones][]float64 // of each column, smoothed
	counts []float64              // of one row, by column
	grades []int
}

func newPruner(h *store.Head) *pruner {
	p := &pruner{Head: h, counts: make([]float64, h.Width())}
	for zone, columns := range h.Columns {
		p.alpha[zone] = h.Alpha(zone)
		for _, c := range columns {
			p.totals[zone] = append(p.totals[zone], float64(c.Total)+p.alpha[zone]*float64(h.Extent.Vocabulary[zone]))
		}
	}
	return p
}

// grade returns the grade of each cell in a row, valid until the next call. Cells that
// are weighed against each other get the same, so that they stay or go together.
func (p *pruner) grade(f store.Feature, row []store.Cell) []int {
	zone, classes := int(f%store.Zones), len(p.Classes)
	alpha := p.alpha[zone]
	for _, c := range row {
		if c.Column() >= p.Width() {
			store.Fail("a count belongs to no class")
		}
		p.counts[c.Column()] = float64(c.Count())
	}
	p.grades = p.grades[:0]
	if p.Width() > classes { // a class has a column for it and one against it
		for _, c := range row {
			class := c.Column() % classes
			p.grades = append(p.grades, gradeOf(p.counts[class]+alpha, p.counts[classes+class]+alpha))
		}
	} else {
		low, high := math.Inf(1), 0.0
		for class, total := range p.totals[zone] {
			likelihood := (p.counts[class] + alpha) / total
			low, high = min(low, likelihood), max(high, likelihood)
		}
		for range row {
			p.grades = append(p.grades, gradeOf(low, high))
		}
	}
	for _, c := range row {
		p.counts[c.Column()] = 0
	}
	return p.grades
}

func gradeOf(a, b float64) int {
	if a < b {
		a, b = b, a
	}
	return int(math.Float32bits(float32(a/b-1))>>gradeShift) % grades
}
