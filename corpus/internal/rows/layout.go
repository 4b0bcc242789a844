package rows

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/chaff/chaff/corpus/internal/chunk"
)

// separators are those tried, the least likely to occur in a text first.
const separators = "\t,;|"

// maxNameSize is the most bytes in the name of a column.
const maxNameSize = 1000

// A layout is how a delimited table is to be read.
type layout struct {
	Columns
	separator byte
	literal   bool     // quotes are ordinary characters
	header    [][]byte // nil if there is none
	start     int      // the first line that is not a title
	width     int
}

type record struct {
	line  int
	cells [][]byte
}

func (r record) names() []string {
	names := make([]string, filled(r.cells))
	for i := range names {
		names[i] = string(cell(r.cells, i))
	}
	return names
}

// A trial is the sample as one separator cuts it.
type trial struct {
	layout
	records []record
}

func try(sample []byte, separator byte, literal bool) trial {
	t := trial{layout: layout{separator: separator, literal: literal}}
	s := splitter{scanner: &scanner{in: chunk.NewReader(bytes.NewReader(sample), int64(len(sample)))}, separator: separator, literal: literal}
	for len(t.records) < sampleRows && s.next() {
		t.records = append(t.records, record{s.start, slices.Clone(s.cells)})
	}
	if s.err != nil && filled(s.cells) > 0 { // the broken line may be all that shows the separator
		t.records = append(t.records, record{s.start, slices.Clone(s.cells)})
	}
	for separator == '\t' && !literal && s.next() { // quotes may be rare, so all of the sample counts
	}
	if s.badlyQuoted > s.wellQuoted {
		return try(sample, separator, true)
	}
	return t
}

// findLayout works out a table's layout from its start: by a header with names
// that are usual or asked for, or else by the shape of its rows.
func findLayout(sample []byte, opts Options) (layout, error) {
	var trials []trial
	for _, separator := range []byte(separators) {
		trials = append(trials, try(sample, separator, false))
	}
	var headed trial
	at, score := 0, 0
	for _, t := range trials {
		if i, s := t.findHeader(opts); s > score {
			headed, at, score = t, i, s
		}
	}
	if score > 0 {
		return headed.withHeader(at, opts)
	}
	if len(trials[0].records) == 0 {
		return layout{Columns: Columns{Label: -1, Text: []int{0}}, separator: '\t', width: 1}, nil
	}
	return slices.MaxFunc(trials, func(a, b trial) int { return a.regularity() - b.regularity() }).withoutHeader(trials[0], opts)
}

// findHeader returns the record that is most like a header, and a score that
// is 0 if none is. More known names score higher, and so do several columns.
func (t trial) findHeader(opts Options) (at, score int) {
	inTitle := true // no record so far has been as wide as a row
	for i, r := range t.records[:min(len(t.records), titleRows+1)] {
		names := slices.DeleteFunc(r.names(), func(name string) bool { return name == "" })
		asked, label, text := t.knownNames(r, opts)
		s := asked + label + text
		switch {
		case len(names) == 1 && (i > 0 || t.usualWidth(1) > 1 && t.separator == '\t'):
			s = 0 // a title such as "Text"
		case s == 1 && asked == 0 && (!inTitle || slices.ContainsFunc(names, isProse)):
			s = 0 // a row with a label such as "review"
		case s == 1 && text == 1 && slices.ContainsFunc(names, isUsualLabel):
			s = 0 // a row with a text such as "message"
		case s > 0:
			s = 2*s + min(len(names)-1, 1)
		}
		if s > score {
			at, score = i, s
		}
		inTitle = inTitle && len(names) < max(2, t.usualWidth(i+1))
	}
	return at, score
}

// knownNames returns how many of a record's cells the options name, and 1 each
// if a usual name for the label and for the text is among the rest.
func (t trial) knownNames(r record, opts Options) (asked, label, text int) {
	wanted := append([]string{opts.LabelColumn}, opts.TextColumns...)
	copies := t.copies(r)
	for i, written := range r.names() {
		if written == "" || len(written) > maxNameSize || t.count(i, written) > copies {
			continue // what recurs is a value, as "spam" may be
		}
		name := columnName(written)
		_, notNumber := strconv.Atoi(name)
		switch {
		case notNumber != nil && name != "" && slices.ContainsFunc(wanted, func(w string) bool { return columnName(w) == name }):
			asked++
		case labelRank(name) > 0:
			label = 1
		case textRank(name) > 0:
			text = 1
		}
	}
	return asked, label, text
}

// count returns how many records have a value in a column.
func (t trial) count(column int, value string) (n int) {
	for _, r := range t.records {
		if c := cell(r.cells, column); len(c) == len(value) && strings.EqualFold(string(c), value) {
			n++
		}
	}
	return n
}

// copies returns how many records equal r.
func (t trial) copies(r record) (n int) {
	l := layout{header: r.cells[:filled(r.cells)]}
	for _, other := range t.records {
		if l.isHeader(other.cells) {
			n++
		}
	}
	return n
}

// usualWidth returns the commonest width among the records from one on.
func (t trial) usualWidth(from int) (width int) {
	counts := map[int]int{}
	for _, r := range t.records[min(from, len(t.records)):] {
		n := filled(r.cells)
		counts[n]++
		if counts[n] > counts[width] || counts[n] == counts[width] && n > width {
			width = n
		}
	}
	return width
}

// regularity is higher the more a separator makes a table of the sample: most
// records are cut by it, and then one column's values recur.
func (t trial) regularity() int {
	cut := 0
	for _, r := range t.records {
		if filled(r.cells) > 1 {
			cut++
		}
	}
	switch {
	case 2*cut < len(t.records) || cut == 0:
		return 0
	case t.separator == '\t':
		return 3 * sampleRows // more than any other can get
	}
	return cut + len(t.records) - min(t.distinct(0), t.distinct(t.usualWidth(0)-1))
}

// distinct returns the number of different values in a column.
func (t trial) distinct(column int) int {
	values := map[string]bool{}
	for _, r := range t.records {
		values[strings.ToLower(string(cell(r.cells, column)))] = true
	}
	return len(values)
}

func (t trial) withHeader(at int, opts Options) (l layout, err error) {
	header := t.records[at]
	names := header.names()
	l = t.layout
	l.header, l.start, l.width = header.cells[:len(names)], header.line, len(names)
	if l.Columns, err = namedColumns(names, opts); err != nil {
		return l, err
	}
	return l, l.checkText(names, t.records[at+1:], opts)
}
