package classifier

import (
	"fmt"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/machine"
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
	pruners := make([]*pruner, machine.Cores())
	for core := range pruners {
		pruners[core] = newPruner(&s.Head)
	}
	s.EachRow(len(pruners), func(core int, f store.Feature, row []store.Cell) { pruners[core].tally(f, row) })
	least, rows := grades, 0
	for ; least > 0; least-- {
		var next gradeTally
		for _, p := range pruners {
			next.cells += p.tallies[least-1].cells
			next.rows += p.tallies[least-1].rows
		}
		if int(next.cells) > cells {
			break
		}
		cells, rows = cells-int(next.cells), rows+int(next.rows)
	}
	s.Prune(len(pruners), rows, func(core int, f store.Feature, row []store.Cell) []store.Cell {
		return pruners[core].keep(f, row, least)
	})
}

// A grade is the top bits of a float32, which tell apart numbers 0.4% apart.
const gradeShift, grades = 15, 1 << 16

// A pruner grades cells by how far the likelihood ratio that they make is from 1.
type pruner struct {
	*store.Head
	alpha  [store.Zones]float64   // in the unit of counts
	totals [store.Zones][]float64 // of each column, smoothed
	counts []int32                // of one row, by column
	grades []int
	kept   []store.Cell

	tallies [grades]gradeTally
}

// A gradeTally counts the cells that have a grade, and the rows whose best has it.
type gradeTally struct{ cells, rows int32 }

func newPruner(h *store.Head) *pruner {
	p := &pruner{Head: h, counts: make([]int32, h.Width())}
	for zone, columns := range h.Columns {
		p.alpha[zone] = h.Alpha(zone)
		for _, c := range columns {
			p.totals[zone] = append(p.totals[zone], float64(c.Total)+p.alpha[zone]*float64(h.Extent.Vocabulary[zone]))
		}
	}
	return p
}

func (p *pruner) tally(f store.Feature, row []store.Cell) {
	best := 0
	for _, grade := range p.grade(f, row) {
		p.tallies[grade].cells++
		best = max(best, grade)
	}
	p.tallies[best].rows++
}

// keep returns the cells of a row that reach a grade, valid until the next call.
func (p *pruner) keep(f store.Feature, row []store.Cell, least int) []store.Cell {
	p.kept = p.kept[:0]
	for i, grade := range p.grade(f, row) {
		if grade >= least {
			p.kept = append(p.kept, row[i])
		}
	}
	return p.kept
}

// grade returns the grade of each cell in a row, valid until the next call. Cells that
// are weighed against each other get the same, so that they stay or go together.
func (p *pruner) grade(f store.Feature, row []store.Cell) []int {
	zone, classes := int(f%store.Zones), len(p.Classes)
	alpha, counts := p.alpha[zone], p.counts
	for _, c := range row {
		if c.Column() >= len(counts) {
			store.Fail("a count belongs to no class")
		}
		counts[c.Column()] = c.Count()
	}
	graded := slices.Grow(p.grades[:0], len(row))[:len(row)]
	if len(counts) > classes { // a class has a column for it and one against it
		for i, c := range row {
			opposite := c.Column() + classes
			if opposite >= len(counts) {
				opposite -= len(counts)
			}
			a, b := c.Count(), counts[opposite]
			graded[i] = gradeOf(float64(min(a, b))+alpha, float64(max(a, b))+alpha)
		}
	} else {
		low, high := math.Inf(1), 0.0
		for class, total := range p.totals[zone] {
			likelihood := (float64(counts[class]) + alpha) / total
			low, high = min(low, likelihood), max(high, likelihood)
		}
		for i := range row {
			graded[i] = gradeOf(low, high)
		}
	}
	for _, c := range row {
		counts[c.Column()] = 0
	}
	p.grades = graded
	return graded
}

func gradeOf(low, high float64) int {
	return int(math.Float32bits(float32(high/low-1))>>gradeShift) % grades
}
