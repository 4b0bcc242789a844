package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chaff/chaff/corpus"
)

// An intake counts what training took from where, and what it left out.
type intake struct {
	order  []origin
	counts map[origin]int

	table   *corpus.Columns // of the last row
	choices []string        // which columns were read, once for each choice
}

// An origin is a place, and either the label of documents there or why they
// were left out.
type origin struct{ place, label, reason string }

func (in *intake) add(o origin, n int) {
	if in.counts == nil {
		in.counts = map[origin]int{}
	}
	if in.counts[o] == 0 {
		in.order = append(in.order, o)
	}
	in.counts[o] += n
}

func (in *intake) take(place, label string)         { in.add(origin{place: place, label: label}, 1) }
func (in *intake) skip(place, reason string, n int) { in.add(origin{place: place, reason: reason}, n) }

// noteColumns records the columns that a document's table gave, if there were
// others to choose from.
func (in *intake) noteColumns(doc corpus.Document) {
	c := doc.Columns
	if c == nil || c == in.table || len(c.Names) <= 2 {
		return
	}
	in.table = c
	var text []string
	for _, i := range c.Text {
		text = append(text, strconv.Quote(c.Names[i]))
	}
	choice := "Took the text from " + strings.Join(text, " and ")
	if c.Label >= 0 {
		choice += ", and the label from " + strconv.Quote(c.Names[c.Label])
	}
	if choice += " (see --text-column and --label-column)."; !slices.Contains(in.choices, choice) {
		in.choices = append(in.choices, choice)
	}
}

// lines returns the choices of columns, and the counts as a table. Past many
// places, those that gave only one document are summed up, as files named one
// by one would fill a screen.
func (in *intake) lines() (lines []string) {
	lines = slices.Clone(in.choices)
	width, singles := 0, map[string]int{}
	for _, o := range in.order {
		width = max(width, len(printable(o.label)))
	}
	for _, o := range in.order {
		switch n := in.counts[o]; {
		case o.reason != "":
			lines = append(lines, fmt.Sprintf("%8d left out of %s: %s", n, printable(o.place), printable(o.reason)))
		case n == 1 && len(in.order) > maxListed:
			singles[o.label]++
		default:
			lines = append(lines, fmt.Sprintf("%8d %-*s from %s", n, width, printable(o.label), printable(o.place)))
		}
	}
	if len(singles) > 0 {
		lines = append(lines, fmt.Sprintf("%8s %s from single files", "", tally(singles)))
	}
	return lines
}
