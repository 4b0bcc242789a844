package rows

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chaff/chaff/internal/chunk"
)

// separators are those tried, the least likely to occur in a text first.
const separators = "\t,;|"

// A layout is how a delimited table is to be read.
type layout struct {
	columns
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
	err     error // what ended the records early
}

func try(sample []byte, separator byte, literal bool) trial {
	t := trial{layout: layout{separator: separator, literal: literal}}
	s := splitter{scanner: &scanner{in: chunk.NewReader(bytes.NewReader(sample), int64(len(sample)))}, separator: separator, literal: literal}
	for len(t.records) < sampleRows && s.next() {
		t.records = append(t.records, record{s.start, slices.Clone(s.cells)})
	}
	if s.badlyQuoted > s.wellQuoted {
		return try(sample, separator, true)
	}
	t.err = s.err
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
		return trials[0].layout, nil
	}
	return slices.MaxFunc(trials, func(a, b trial) int { return a.regularity() - b.regularity() }).withoutHeader(trials[0], opts)
}

// findHeader returns the record that is most like a header, and a score that
// is 0 if none is.
func (t trial) findHeader(opts Options) (at, score int) {
	asked := func(name string) bool {
		_, err := strconv.Atoi(name)
		return err != nil && name != "" && (name == columnName(opts.LabelColumn) ||
			slices.ContainsFunc(opts.TextColumns, func(c string) bool { return name == columnName(c) }))
	}
	inTitle := true // no record so far has been as wide as a row
	for i, r := range t.records[:min(len(t.records), titleRows+1)] {
		labels, texts, named, used := 0, 0, 0, 0
		for j, name := range r.names() {
			used += min(len(name), 1)
			// A name may also be a label, such as "spam" or "review".
			if len(name) > 100 || t.count(j, name) > t.copies(r) {
				continue
			}
			switch name = columnName(name); {
			case asked(name):
				named++
			case labelRank(name) > 0:
				labels = 1
			case textRank(name) > 0:
				texts = 1
			}
		}
		s := labels + texts + named
		switch {
		case used == 1 && (i > 0 || t.usualWidth(1) > 1 && t.separator == '\t'):
			s = 0
		case s == 1 && named == 0 && (!inTitle || slices.ContainsFunc(r.names(), isUsualLabel) && texts == 1):
			s = 0
		case s == 1 && named == 0 && slices.ContainsFunc(r.names(), isProse):
			s = 0
		case s > 0:
			s = 2*s + min(used-1, 1)
		}
		if s > score {
			at, score = i, s
		}
		inTitle = inTitle && used < max(2, t.usualWidth(i+1))
	}
	return at, score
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
		if counts[n]++; counts[n] > counts[width] || counts[n] == counts[width] && n > width {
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
		return 3 * sampleRows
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

// size returns the number of bytes in a column.
func (t trial) size(column int) (n int) {
	for _, r := range t.records {
		n += len(cell(r.cells, column))
	}
	return n
}

func (t trial) withHeader(at int, opts Options) (l layout, err error) {
	header := t.records[at]
	names := header.names()
	l = t.layout
	l.header, l.start, l.width = header.cells[:len(names)], header.line, len(names)
	l.columns, err = namedColumns(names, opts)
	return l, err
}

// withoutHeader lays out a table in which no header was recognised. Whole is
// the sample cut at tabs, which serves for a table of one column.
func (t trial) withoutHeader(whole trial, opts Options) (layout, error) {
	if t.regularity() == 0 {
		return whole.singleColumn(t.err, opts)
	}
	for len(t.records) > 1 && (filled(t.records[0].cells) < 2 && !isUsualLabel(string(cell(t.records[0].cells, 0))) || isComment(t.records[0])) {
		t.records = t.records[1:]
	}
	first := t.records[0]
	names := first.names()
	l := t.layout
	l.start, l.width = first.line, max(t.usualWidth(0), 2)
	for len(names) < l.width {
		names = append(names, "")
	}
	var err error
	if l.columns, err = chosenColumns(names, opts); err != nil {
		return l, err
	}
	if l.text != nil && (l.label >= 0 || !opts.NeedLabel) {
		l.width = max(l.width, len(names))
		return l, nil
	}
	// Separators left unquoted in the text make rows of two columns look wider.
	if slices.ContainsFunc(t.records, func(r record) bool { return filled(r.cells) == 2 }) && t.holdsLabels(0) {
		l.width = 2
	}
	switch {
	case l.width > 2 || l.label > 1 || len(l.text) > 1 || l.text != nil && l.text[0] > 1:
		if l.text != nil {
			return l, undecided("label", names)
		}
		return l, undecided("text", names)
	case l.text != nil:
		l.label = 1 - l.text[0]
	case l.label < 0:
		l.label = 0
		if a, b := t.distinct(0), t.distinct(1); t.size(1) < t.size(0) && b <= a && !isUsualLabel(names[0]) || 2*b <= a && t.size(1) < 4*t.size(0) {
			l.label = 1
		}
		if !t.holdsLabels(l.label) && !opts.NeedLabel && t.separator != '\t' {
			return whole.singleColumn(nil, opts)
		}
		if opts.NeedLabel && len(t.records) >= titleRows && t.distinct(l.label) == len(t.records) && !t.holdsNames(l.label) {
			return l, undecided("label", names)
		}
	}
	l.text = []int{1 - l.label}
	if t.startsWithNames(l.label, names) {
		return l, fmt.Errorf("line %d may be a header with unusual names, or a row; choose with --label-column and --text-column, by name if it is a header and by number if not: the columns are %s", first.line, list(names))
	}
	return l, nil
}

func (t trial) singleColumn(cause error, opts Options) (layout, error) {
	switch {
	case !opts.NeedLabel && opts.LabelColumn == "":
		l := t.layout
		_, err := chosenColumns(t.records[0].names()[:1], opts)
		l.columns, l.width = columns{label: -1, text: []int{0}}, 1
		return l, err
	case cause != nil:
		return t.layout, cause
	}
	return t.layout, errors.New("carries no labels: its lines are not a label and a text with a tab, comma or semicolon between them; give it a label with --ham, --spam or --class, and add --lines if each line is a document")
}

// holdsLabels reports whether a column's values recur, or are usual labels.
func (t trial) holdsLabels(column int) bool {
	return 4*t.distinct(column) <= 3*len(t.records) || isUsualLabel(string(cell(t.records[len(t.records)-1].cells, column)))
}

// holdsNames reports whether a column has short words, not numbers or prose.
func (t trial) holdsNames(column int) bool {
	return !slices.ContainsFunc(t.records, func(r record) bool {
		value := string(cell(r.cells, column))
		return isProse(value) || strings.ContainsAny(value, "0123456789")
	})
}

// startsWithNames reports whether the first record looks like a header: it is
// short, and its label is unusual and never comes again, while others do.
func (t trial) startsWithNames(label int, names []string) bool {
	return !slices.ContainsFunc(names, isProse) && !isUsualLabel(names[label]) && t.count(label, names[label]) == 1 &&
		(t.distinct(label) < len(t.records) || len(t.records) > 1 && t.holdsLabels(label))
}

func isComment(r record) bool { return bytes.HasPrefix(cell(r.cells, 0), []byte("# ")) }

// isProse reports whether a cell is too much like a sentence to name a column.
func isProse(value string) bool {
	return len(value) > 40 || strings.Count(value, " ") > 2 || strings.HasSuffix(value, ".") || strings.HasSuffix(value, "!")
}

func isUsualLabel(value string) bool {
	switch strings.ToLower(value) {
	case "ham", "spam", "pos", "neg", "positive", "negative", "neutral", "yes", "no", "true", "false", "good", "bad", "0", "1", "-1":
		return true
	}
	return false
}
