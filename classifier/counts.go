package classifier

import (
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// The counts that a document is scored against are a model's own or, for a
// personal model, their sum with its base's.
type counts struct {
	*store.Head // of the sum
	own, base   *store.State
	documents   int
	paired      bool // they were learned, or the base's were, as two classes
	shifted     int  // the class that gets the Shift

	// For each column of own and of base, the columns of the sum that it adds to.
	// Nil stands for the same place.
	ownColumns, baseColumns [][]int
}

// use points the scorer at own and, unless it is nil, base. It must be called
// again after either has changed.
func (s *scorer) use(own, base *store.State) {
	s.counts = counts{Head: &own.Head, own: own, base: base, paired: len(own.Classes) <= 2, shifted: 1}
	if base != nil {
		s.addBase(&s.head)
	}
	s.documents = s.Classes.Documents()
}

// addBase makes sum the head of both models. The base's settings, constants and
// calibration hold for all its users. A feature that both know counts twice in
// the vocabulary, which moves all classes' likelihoods alike.
func (c *counts) addBase(sum *store.Head) {
	own, base, classes, columns := c.own, c.base, sum.Classes[:0], sum.Columns
	c.Head, *sum = sum, base.Head
	sum.Classes = append(classes, base.Classes...)
	for _, class := range own.Classes {
		i, found := sum.Classes.Find(class.Name)
		if !found {
			sum.Classes = slices.Insert(sum.Classes, i, store.Class{Name: class.Name})
		}
		sum.Classes[i].Documents += class.Documents
		sum.Classes[i].Corrected += class.Corrected
		sum.Classes[i].Missed += class.Missed
	}
	if len(base.Classes) < 2 { // it has had nothing to calibrate
		sum.Sharpness, sum.Shift, sum.Caution, c.paired = own.Sharpness, own.Shift, own.Caution, len(sum.Classes) <= 2
	} else {
		c.shifted, _ = sum.Classes.Find(base.Classes[1].Name)
		c.paired = len(base.Classes) == 2
	}

	c.ownColumns, c.baseColumns = placeColumns(&own.Head, sum), placeColumns(&base.Head, sum)
	for zone := range columns {
		sum.Extent.Vocabulary[zone] += own.Extent.Vocabulary[zone]
		sum.Columns[zone] = append(columns[zone][:0], make([]store.Column, sum.Width())...)
		addColumns(sum.Columns[zone], own.Columns[zone], c.ownColumns)
		addColumns(sum.Columns[zone], base.Columns[zone], c.baseColumns)
	}
}

// placeColumns says where the columns of a model count in a sum that has more
// classes. What counts for one of its classes also counts against those that it
// lacks, as its documents belong to none of them; and with two classes, against
// the other.
func placeColumns(from, sum *store.Head) [][]int {
	n, classes := len(from.Classes), len(sum.Classes)
	if n == classes || n == 0 {
		return nil
	}
	places := make([][]int, from.Width())
	for i := range places {
		class, _ := sum.Classes.Find(from.Classes[i%n].Name)
		places[i] = []int{class + i/n*classes}
		if i >= n || sum.Width() == classes {
			continue
		}
		for rival, c := range sum.Classes {
			if _, known := from.Classes.Find(c.Name); rival != class && (!known || n == 2) {
				places[i] = append(places[i], classes+rival)
			}
		}
	}
	return places
}

func addColumns(sum, columns []store.Column, places [][]int) {
	for i, column := range columns {
		to := []int{i}
		if places != nil {
			to = places[i]
		}
		for _, place := range to {
			sum[place].Total += column.Total
			sum[place].Weight += column.Weight
		}
	}
}

// A gatherer has the buffers for adding up two models.
type gatherer struct {
	head              store.Head
	fromOwn, fromBase store.Gatherer
	sum               []store.Cell
	takesDense        bool // it is refitting, and no view is going to need cells
}

// gatherRows is gather, but may leave dense rows as they are.
func (g *gatherer) gatherRows(c *counts, features []store.Feature) store.Rows {
	if g.takesDense && c.base == nil {
		return g.fromOwn.GatherRows(c.own, features)
	}
	return store.Rows{Cells: g.gather(c, features)}
}

// gather returns the cells of features, which are valid until the next call.
func (g *gatherer) gather(c *counts, features []store.Feature) []store.Cell {
	own := g.fromOwn.Gather(c.own, features)
	if c.base == nil {
		return own
	}
	g.sum = store.Merge(g.sum[:0], placeCells(own, c.ownColumns), placeCells(g.fromBase.Gather(c.base, features), c.baseColumns))
	return g.sum
}

func placeCells(cells []store.Cell, places [][]int) (placed []store.Cell) {
	if places == nil {
		return cells
	}
	for _, c := range cells {
		if c.Column() >= len(places) {
			store.Fail("a count belongs to no class")
		}
		for _, column := range places[c.Column()] {
			placed = append(placed, store.NewCell(c.Position(), column, c.Count()))
		}
	}
	return store.Sum(placed)
}
