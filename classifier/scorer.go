package classifier

import (
	"slices"
	"strings"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/stored"
	"github.com/chaff/chaff/tokenize"
)

// A scorer scores documents against a state, or against the sum of a personal
// state and its base. It holds buffers, and serves one goroutine at a time.
type scorer struct {
	method    *method
	smoothing float64
	summary   *stored.Summary
	documents int
	layers    []layer
	names     []string
	combined  stored.Summary // summary, if there is a base

	// Of the latest document.
	evidence [tokenize.Zones][]float64 // by class
	known    [tokenize.Zones]int

	sums, spare         []float64 // by column, by class
	cells, more, merged []counts.Cell
	products            [counts.MaxColumns]float64
}

// A layer is one of the matrices whose sum is scored against.
type layer struct {
	counts.Matrix
	columns []int // where its columns lie in the sum, or nil if in the same place
}

// aim points the scorer at own and, unless it is nil, base. It must be called
// again after either has changed.
func (s *scorer) aim(own, base *state) {
	s.method, s.smoothing, s.summary = &own.method, own.settings.Smoothing, &own.summary
	s.layers = s.layers[:0]
	if base == nil {
		s.addLayers(own, nil)
	} else {
		s.combine(own, base)
	}
	s.documents = documentsIn(s.summary.Classes)
	classes := len(s.summary.Classes)
	s.sums, s.spare = resize(s.sums, s.method.columns(classes)), resize(s.spare, classes)
	for zone := range s.evidence {
		s.evidence[zone] = resize(s.evidence[zone], classes)
	}
}

func (s *scorer) addLayers(st *state, columns []int) {
	if st.image.Table.Cells() > 0 {
		s.layers = append(s.layers, layer{&st.image.Table, columns})
	}
	if st.changes != nil {
		s.layers = append(s.layers, layer{st.changes, columns})
	}
}

// combine adds up two summaries. A feature that both know counts twice in the
// vocabulary, which moves all classes' likelihoods alike.
func (s *scorer) combine(own, base *state) {
	sum := &s.combined
	s.summary, s.smoothing = sum, base.settings.Smoothing
	sum.Classes = sum.Classes[:0]
	for _, st := range [...]*state{base, own} {
		for _, c := range st.summary.Classes {
			i, found := findClass(sum.Classes, c.Name)
			if !found {
				sum.Classes = slices.Insert(sum.Classes, i, stored.Class{Name: c.Name})
			}
			sum.Classes[i].Documents += c.Documents
			sum.Classes[i].Corrected += c.Corrected
			sum.Classes[i].Missed += c.Missed
		}
	}
	// The base has the data to calibrate with, unless it lacks a class.
	calibrated := &own.summary
	if len(base.summary.Classes) == len(sum.Classes) {
		calibrated = &base.summary
	}
	sum.Sharpness, sum.Shift, sum.Extent = calibrated.Sharpness, calibrated.Shift, stored.Extent{}
	for zone := range sum.Columns {
		sum.Columns[zone] = resize(sum.Columns[zone], s.method.columns(len(sum.Classes)))
		clear(sum.Columns[zone])
	}
	for _, st := range [...]*state{base, own} {
		columns := mapColumns(&st.summary, sum.Classes)
		s.addLayers(st, columns)
		for zone := range sum.Columns {
			sum.Extent.Vocabulary[zone] += st.summary.Extent.Vocabulary[zone]
			for i, column := range st.summary.Columns[zone] {
				if columns != nil {
					i = columns[i]
				}
				sum.Columns[zone][i].Total += column.Total
				sum.Columns[zone][i].Weight += column.Weight
			}
		}
	}
}

// mapColumns says where the columns of from lie in a table for more classes.
func mapColumns(from *stored.Summary, classes []stored.Class) []int {
	n := len(from.Classes)
	if n == len(classes) || n == 0 {
		return nil
	}
	columns := make([]int, counts.MaxColumns)
	for i := range from.Columns[tokenize.Body] {
		class, _ := findClass(classes, from.Classes[i%n].Name)
		columns[i] = class + i/n*len(classes)
	}
	return columns
}

// gather returns the cells of features, which are valid until the next call.
func (s *scorer) gather(features []tokenize.Feature) []counts.Cell {
	s.cells = s.cells[:0]
	for _, l := range s.layers {
		s.more = l.Gather(s.more[:0], features)
		if l.columns != nil {
			for i, c := range s.more {
				s.more[i] = counts.NewCell(c.Position(), l.columns[c.Column()], c.Count())
			}
		}
		if len(s.cells) == 0 {
			s.cells, s.more = s.more, s.cells
		} else if len(s.more) > 0 {
			s.merged = counts.Merge(s.merged[:0], s.cells, s.more)
			s.cells, s.merged = s.merged, s.cells
		}
	}
	return s.cells
}

func findClass(classes []stored.Class, name string) (index int, found bool) {
	return slices.BinarySearchFunc(classes, name, func(c stored.Class, name string) int { return strings.Compare(c.Name, name) })
}

func documentsIn(classes []stored.Class) (n int) {
	for _, c := range classes {
		n += c.Documents
	}
	return n
}

func resize[T float64 | stored.Column](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// classNames returns the names of the classes, in a slice that is never changed.
func (s *scorer) classNames() []string {
	if !slices.EqualFunc(s.names, s.summary.Classes, func(name string, c stored.Class) bool { return name == c.Name }) {
		s.names = namesOf(s.summary.Classes)
	}
	return s.names
}

func namesOf(classes []stored.Class) []string {
	names := make([]string, len(classes))
	for i, c := range classes {
		names[i] = c.Name
	}
	return names
}
