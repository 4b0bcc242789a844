package rows

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// readRecords reads a table whose first records are top.
func readRecords(top sample, records iter.Seq[record], opts Options, use func(Row) error) error {
	l, err := findLayout(top, opts)
	if err != nil {
		return err
	}
	for r := range records {
		row, err := l.fit(r, opts)
		if err == nil && r.line != l.header.line {
			err = use(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findHeader returns the record near the top whose names are best known, and
// their weight. Weak names count only where a title ends, and not in a row.
func (s sample) findHeader(opts Options) (at, known int) {
	widest := 0
	for i, r := range s[:min(len(s), titleRows+1)] {
		n := knownNames(r.texts(r.width()), opts)
		afterTitle := r.width() > widest || r.line > s[i-1].line+1
		eligible := n > known && !opts.NoHeader && (r.width() > 1 || i == 0 && !s.most(record.isCut))
		likely := n >= sureName || afterTitle && !r.hasProse()
		if eligible && (n > sureName && afterTitle || likely && !s.isRow(r)) {
			at, known = i, n
		}
		widest = max(widest, r.width())
	}
	return at, known
}

// isRow reports whether a record has a label in some column. Its own copies are
// no evidence, since a header comes again where files were joined.
func (s sample) isRow(r record) bool {
	others := append(slices.DeleteFunc(slices.Clone(s), func(other record) bool { return r.equals(other, bytes.EqualFold) }), r)
	for column := range min(r.width(), listedColumns) {
		if others.hasLabel(column)(r) {
			return true
		}
	}
	return false
}

// A layout is how a table's records become rows.
type layout struct {
	Columns
	start  int    // the first line that is not a title
	header record // with no cells, if there is none
	joins  bool   // cells too many are the text's own delimiters
}

// findLayout finds the title, the header and the columns.
func findLayout(s sample, opts Options) (l layout, err error) {
	if len(s) == 0 {
		return layout{Columns: Columns{Names: []string{"column 1"}, Label: -1, Text: []int{0}}}, nil
	}
	at, known := s.findHeader(opts)
	if known == 0 && s.most(record.isCut) {
		at = max(0, slices.IndexFunc(s, func(r record) bool { return r.width() > 1 && !bytes.HasPrefix(r.cell(0), []byte("# ")) }))
	}
	first, rows := s[at], s[at:]
	width := rows.commonWidth()
	if known > 0 || opts.Header {
		l.header, rows, width = first, rows[1:], first.width()
	} else if width == 1 && opts.NeedLabel {
		return l, errors.New("carries no labels: its lines are not a label and a text with a tab, comma or semicolon between them; name another with Options.Delimiter, or give it a label with Source.Label, and add Options.Lines if each line is a document")
	}
	if l.Columns, err = chooseColumns(first.texts(width), l.header.cells != nil, rows, opts); err != nil {
		return l, err
	}
	if len(rows) > 0 && !opts.Header && !opts.NoHeader && rows.startsOddly(l.Label, known > 0) {
		return l, fmt.Errorf("line %d is unlike the rows below, and may be a header: %s; say whether the first line is the one header with Options.Header or Options.NoHeader, and remove any further header", rows[0].line, list(rows[0].texts(width)))
	}
	// Rows that all have a cell too many, and no labels, start with a row's name.
	l.joins = width <= 2 && slices.Equal(l.Text, []int{width - 1}) &&
		(width == 1 || rows.most(rows.hasLabel(0)) || slices.ContainsFunc(rows, func(r record) bool { return r.width() <= width }))
	l.start = first.line
	return l, nil
}

// commonWidth returns the number of columns that all rows have, and some fill.
func (s sample) commonWidth() int {
	fewest, widest := len(s[0].cells), 1
	for _, r := range s {
		if r.isCut() {
			fewest, widest = min(fewest, len(r.cells)), max(widest, r.width())
		}
	}
	return min(fewest, widest)
}

// startsOddly reports whether the first row may be a header, or a second one:
// its label never recurs, while all of many below do. Where no header was found
// it is enough that the row is a few words, above mostly labels or sentences.
func (s sample) startsOddly(label int, headed bool) bool {
	const many, headerLines = 8, 3
	hasLabel := s.hasLabel(label)
	isRare := func(r record) bool { return !hasLabel(r) && len(r.label(label)) > 0 }
	below := s[min(len(s), headerLines):]
	if isRare(s[0]) && below.count(hasLabel) >= many && below.count(isRare) == 0 {
		return true
	}
	mayBeNames := !headed && s[0].width() > 1 && !s[0].hasProse() && !hasLabel(s[0])
	return mayBeNames && (s[1:].most(hasLabel) || s[1:].most(record.hasProse) && !bytes.ContainsAny(s[0].cell(0), "0123456789"))
}

// fit returns a record as a row of the table, or says why it is none.
func (l *layout) fit(r record, opts Options) (Row, error) {
	width, repeats := len(l.Names), l.header.line > 0 && r.equals(l.header, bytes.EqualFold)
	switch {
	case r.line < l.start, repeats && r.equals(l.header, bytes.Equal), !r.isCut() && string(r.cell(0)) == fence:
		return Row{Line: r.line, Outside: true}, nil
	case repeats && !opts.Header:
		return Row{}, fmt.Errorf("line %d is the header in another letter case; remove it, or give Options.Header if it is a row", r.line)
	case !r.isReadable(opts.Delimiter):
		return Row{}, fmt.Errorf(`line %d: a quoted cell is not closed where it should be; write a quote inside one as "", not as \", or read whole lines with Options.Lines`, r.line)
	case len(r.cells) <= max(l.Label, slices.Max(l.Text)):
		return Row{}, fmt.Errorf("line %d has %d of the table's %d columns; mend or remove it, put a text with line breaks in quotes, or give Options.Delimiter if that is not %q", r.line, len(r.cells), width, opts.Delimiter)
	case len(r.cells) <= width || r.width() <= width:
	case !l.joins:
		return Row{}, fmt.Errorf("line %d has %d cells in a table of %d columns; put a text that holds %q in quotes or, if rows start with row names as R writes them, name that column in the header", r.line, r.width(), width, opts.Delimiter)
	default:
		r.cells[width-1] = bytes.Join(r.cells[width-1:r.width()], []byte(opts.Delimiter))
	}
	return l.row(r, opts), nil
}
