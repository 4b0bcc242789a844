package rows

import (
	"bytes"
	"fmt"
	"slices"
)

// readDelimited reads CSV, TSV and their like.
func readDelimited(s *scanner, sample []byte, opts Options, yield func(Row) bool) error {
	l, err := findLayout(sample, opts)
	if err != nil {
		return err
	}
	header := l.describe(record{cells: l.header}.names(), l.width)
	split := splitter{scanner: s, separator: l.separator, literal: l.literal}
	for split.next() {
		row := Row{Line: split.start, Outside: true}
		if l.isHeader(split.cells) {
			continue
		}
		if split.start >= l.start && (len(split.cells) > 1 || !isFence(cell(split.cells, 0))) {
			cells, err := l.fit(split.cells)
			if err != nil {
				return fmt.Errorf("line %d %w", split.start, err)
			}
			row = l.row(split.start, cells)
			if row.Header = header; opts.KeepCells {
				row.Cells = header.texts(cells)
			}
		}
		if !yield(row) {
			break
		}
	}
	return nil
}

// isHeader reports whether cells are the header, which comes again wherever
// files were joined.
func (l *layout) isHeader(cells [][]byte) bool {
	return l.header != nil && slices.EqualFunc(cells[:filled(cells)], l.header, func(a, b []byte) bool {
		return bytes.EqualFold(trim(a), trim(b))
	})
}

// fit returns a record's cells as the table's columns. Cells too many are the
// text's own separators, where nothing else can have caused them.
func (l *layout) fit(cells [][]byte) ([][]byte, error) {
	last := l.width - 1
	n := filled(cells)
	switch {
	case len(cells) <= max(l.label, slices.Max(l.text)):
		return nil, fmt.Errorf("has %d of the table's %d columns, which %s separate; mend or remove it, and put a text with line breaks in quotes",
			len(cells), l.width, separatorName(l.separator))
	case n <= l.width:
		return cells, nil
	case l.label <= 0 && l.text[0] == last && last <= 1:
		return append(cells[:last], bytes.Join(cells[last:n], []byte{l.separator})), nil
	}
	return nil, fmt.Errorf("has %d cells in a table of %d columns; put a text that holds %s in quotes", n, l.width, separatorName(l.separator))
}

func separatorName(separator byte) string {
	switch separator {
	case '\t':
		return "tabs"
	case ',':
		return "commas"
	case ';':
		return "semicolons"
	}
	return "bars"
}
