package rows

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// withoutHeader lays out a table in which no header was recognised: as the
// options say, or as a label and a text. Whole is the sample cut at tabs, which
// serves for a table of one column.
func (t trial) withoutHeader(whole trial, opts Options) (l layout, err error) {
	if t.regularity() == 0 {
		return whole.singleColumn(opts)
	}
	for len(t.records) > 1 && isTitle(t.records[0]) {
		t.records = t.records[1:]
	}
	first := t.records[0]
	l = t.layout
	l.start, l.width = first.line, max(t.usualWidth(0), 2)
	names := first.names()
	for len(names) < l.width {
		names = append(names, "")
	}
	if l.Columns, err = chosenColumns(names, opts); err != nil {
		return l, err
	}
	if l.Text != nil && (l.Label >= 0 || !opts.NeedLabel) {
		l.width = len(names)
		return l, nil
	}
	// Separators left unquoted in the text make rows of two columns look wider.
	if t.holdsLabels(0) && slices.ContainsFunc(t.records, func(r record) bool { return filled(r.cells) == 2 }) {
		l.width = 2
	}
	switch {
	case !opts.NeedLabel && l.Label < 0 && t.namesIDs(names):
		return l, undecided("text", textOption, names)
	case !opts.NeedLabel && l.Label < 0 && t.onlyPunctuates(l.width):
		return whole.singleColumn(opts)
	case l.Text != nil && (l.width > 2 || len(l.Text) > 1 || l.Text[0] > 1):
		return l, undecided("label", labelOption, names)
	case l.width > 2 || l.Label > 1:
		return l, undecided("text", textOption, names)
	case l.Text != nil:
		l.Label = 1 - l.Text[0]
	case l.Label < 0:
		l.Label = t.labelColumn()
		if opts.NeedLabel && t.holdsIDs(l.Label) {
			return l, undecided("label", labelOption, names)
		}
	}
	l.Text = []int{1 - l.Label}
	if t.startsWithNames(l.Label, names) {
		return l, fmt.Errorf("line %d may be a header with unusual names, or a row; choose with Options.LabelColumn and Options.TextColumns, by name if it is a header and by number if not: the columns are %s", first.line, list(names))
	}
	return l, nil
}

func (t trial) singleColumn(opts Options) (l layout, err error) {
	if opts.NeedLabel || opts.LabelColumn != "" {
		return l, errors.New("carries no labels: its lines are not a label and a text with a tab, comma or semicolon between them; give it a label with Source.Label, and add Options.Lines if each line is a document")
	}
	_, err = chosenColumns(t.records[0].names()[:1], opts)
	l = t.layout
	l.Columns, l.width = Columns{Label: -1, Text: []int{0}}, 1
	return l, err
}

// labelColumn returns which of two columns holds the labels.
func (t trial) labelColumn() int {
	left, right := t.distinct(0), t.distinct(1)
	switch {
	case t.hasUsualLabel(0) && (!t.hasUsualLabel(1) || left <= right):
		return 0
	case t.hasUsualLabel(1) && 2*left > right, 4*right <= 3*left:
		return 1
	case left == right && t.has(0, isProse) && !t.has(1, isProse):
		return 1
	}
	return 0
}

// has reports whether a column has a value that passes a test.
func (t trial) has(column int, test func(string) bool) bool {
	return slices.ContainsFunc(t.records, func(r record) bool { return test(string(cell(r.cells, column))) })
}

// hasUsualLabel reports whether a good share of a column is "spam" or the like.
func (t trial) hasUsualLabel(column int) bool {
	n := 0
	for _, r := range t.records {
		if isUsualLabel(string(cell(r.cells, column))) {
			n++
		}
	}
	return 2*n >= len(t.records)
}

// holdsLabels reports whether a column's values recur, or are usual labels.
func (t trial) holdsLabels(column int) bool {
	return 4*t.distinct(column) <= 3*len(t.records) || t.hasUsualLabel(column)
}

// holdsIDs reports whether a long column never repeats, and is not of words.
func (t trial) holdsIDs(column int) bool {
	return len(t.records) >= titleRows && t.distinct(column) == len(t.records) &&
		t.has(column, func(value string) bool { return isProse(value) || strings.ContainsAny(value, "0123456789") })
}

// namesIDs reports whether the first record is a header above a column of
// numbers or codes, which shows that the separator does make columns.
func (t trial) namesIDs(names []string) bool {
	if len(t.records) < 2 || slices.ContainsFunc(names, isProse) {
		return false
	}
	isCode := func(value string) bool {
		return strings.ContainsAny(value, "0123456789") && !strings.Contains(value, " ")
	}
	below := trial{records: t.records[1:]}
	for i, name := range names {
		if !isCode(name) && !below.has(i, func(value string) bool { return !isCode(value) }) && below.distinct(i) == len(below.records) {
			return true
		}
	}
	return false
}

// onlyPunctuates reports whether the separator is only punctuation in lines of text:
// it parts no labels from them, and makes no regular columns.
func (t trial) onlyPunctuates(width int) bool {
	if t.separator == '\t' || t.holdsLabels(0) {
		return false
	}
	if width == 2 {
		return !t.holdsLabels(1) || t.has(1, func(value string) bool { return value == "" })
	}
	return slices.ContainsFunc(t.records, func(r record) bool { return len(r.cells) != len(t.records[0].cells) })
}

// startsWithNames reports whether the first record looks like a header: it is
// short, and its label is unusual and never comes again, while others do.
func (t trial) startsWithNames(label int, names []string) bool {
	return !slices.ContainsFunc(names, isProse) && !isUsualLabel(names[label]) && t.count(label, names[label]) == 1 &&
		(t.distinct(label) < len(t.records) || t.hasUsualLabel(label))
}

// isTitle reports whether a record at the top is a title or a comment.
func isTitle(r record) bool {
	first := cell(r.cells, 0)
	return filled(r.cells) < 2 && !isUsualLabel(string(first)) || bytes.HasPrefix(first, []byte("# "))
}

// isProse reports whether a cell is too much like a sentence to name a column.
func isProse(value string) bool {
	const nameBytes, nameWords = 40, 3 // the most that a name usually has
	return len(value) > nameBytes || strings.Count(value, " ") >= nameWords || strings.HasSuffix(value, ".") || strings.HasSuffix(value, "!")
}

func isUsualLabel(value string) bool {
	switch strings.ToLower(value) {
	case "ham", "spam", "pos", "neg", "positive", "negative", "neutral", "yes", "no", "true", "false", "good", "bad", "0", "1", "-1":
		return true
	}
	return false
}
