package rows

import (
	"bytes"
	"fmt"
	"slices"
)

// readDelimited reads CSV, TSV and their like.
func readDelimited(s *scanner, sample []byte, opts Options, use func(Row) error) error {
	l, err := findLayout(sample, opts)
	if err != nil {
		return err
	}
	l.setNames(record{cells: l.header}.names(), l.width)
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
			if opts.KeepCells {
				row.Cells = l.texts(cells)
			}
		}
		if err := use(row); err != nil {
			return err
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
	case len(cells) <= max(l.Label, slices.Max(l.Text)):
		return nil, fmt.Errorf("has %d of the table's %d columns, which %s separate; mend or remove it, and put a text with line breaks in quotes",
			len(cells), l.width, separatorName(l.separator))
	case n <= l.width:
		return cells, nil
	case l.Label <= 0 && l.Text[0] == last && last <= 1:
		return append(cells[:last], bytes.Join(cells[last:n], []byte{l.separator})), nil
	}
	return nil, fmt.Errorf("has %d cells in a table of %d columns; put a text that holds %s in quotes", n, l.width, separatorName(l.separator))
}

func separatorName(separator byte) string {
	return map[byte]string{'\t': "tabs", ',': "commas", ';': "semicolons", '|': "bars"}[separator]
}
