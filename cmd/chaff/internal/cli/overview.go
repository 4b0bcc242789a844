package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/store"
)

// An overview counts what was taken from where, and what was left out.
type overview struct {
	order   []origin
	counts  map[origin]int
	columns []string // which were read, once for each choice
}

// An origin is a place, and either the label of documents there or why they
// were left out.
type origin struct{ place, label, reason string }

// newOverview returns one that reading with the options reports to.
func newOverview(options *corpus.Options) *overview {
	v := &overview{counts: map[origin]int{}}
	options.Skipped = func(place, reason string, n int) { v.add(origin{place: place, reason: reason}, n) }
	options.ChoseColumns = v.addColumns
	return v
}

func (v *overview) add(o origin, n int) {
	if v.counts[o] == 0 {
		v.order = append(v.order, o)
	}
	v.counts[o] += n
}

func (v *overview) addColumns(text []string, label string) {
	for i, name := range text {
		text[i] = strconv.Quote(name)
	}
	choice := "Took the text from " + strings.Join(text, " and ")
	if label != "" {
		choice += ", and the label from " + strconv.Quote(label)
	}
	choice += " (see --text-column and --label-column)."
	if !slices.Contains(v.columns, choice) {
		v.columns = append(v.columns, choice)
	}
}

// byClass returns the overview with one spelling for each class.
func (v *overview) byClass() *overview {
	labels := store.Spellings{}
	for o, n := range v.counts {
		labels[o.label] += n
	}
	classOf, merged := labels.Classes(nil), *v
	merged.order, merged.counts = nil, map[origin]int{}
	for _, o := range v.order {
		n := v.counts[o]
		o.label = classOf[o.label]
		merged.add(o, n)
	}
	return &merged
}

// lines returns the choices of columns, and the counts as a table. Past many
// places, those that gave only one document are summed up, as files named one
// by one would fill a screen.
func (v *overview) lines() (lines []string) {
	v = v.byClass()
	lines = slices.Clone(v.columns)
	width, singles := 0, map[string]int{}
	for _, o := range v.order {
		width = max(width, len(printable(o.label)))
	}
	for _, o := range v.order {
		switch n := v.counts[o]; {
		case o.reason != "":
			lines = append(lines, fmt.Sprintf("%8d left out of %s: %s", n, printable(o.place), printable(withFlags(o.reason))))
		case n == 1 && len(v.order) > maxListed:
			singles[o.label]++
		default:
			lines = append(lines, fmt.Sprintf("%8d %-*s from %s", n, width, printable(o.label), printable(o.place)))
		}
	}
	if len(singles) > 0 {
		lines = append(lines, fmt.Sprintf("%8s %s from single files", "", countsText(singles)))
	}
	return lines
}
