package rows

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/thedatashed/xlsxreader"
)

// IsZip reports whether a file starts as a zip archive, which a workbook is.
func IsZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// A worksheet is the rows of a worksheet that are not empty.
type worksheet struct {
	name  string
	rows  []xlsxreader.Row
	width int
	top   sample
	known int // the weight of its header's names
}

// readWorkbook reads the sheet whose header is best known or, if none is, the
// longest. The rows of the others are outside the table.
func readWorkbook(in io.Reader, opts Options, use func(Row) error) error {
	sheets, err := readSheets(in, opts)
	if err != nil {
		return fmt.Errorf("is a zip archive, but no .xlsx workbook that can be read (%w); unpack it, or save the sheet as CSV", err)
	}
	slices.SortStableFunc(sheets, func(a, b worksheet) int { return cmp.Or(b.known-a.known, len(b.rows)-len(a.rows)) })
	table := sheets[0]
	if len(sheets) > 1 && table.known > 0 && sheets[1].known == table.known {
		return fmt.Errorf("has tables on the sheets %q and %q; save each as a file of its own", table.name, sheets[1].name)
	}
	for _, other := range sheets[1:] {
		for _, row := range other.rows {
			if err := use(Row{Line: row.Index, Outside: true}); err != nil {
				return err
			}
		}
	}
	opts.Delimiter = "\t" // as with tabs, the columns are no accident of punctuation
	return readRecords(table.top, table.records, opts, use)
}

// readSheets returns one sheet or more.
func readSheets(in io.Reader, opts Options) (sheets []worksheet, err error) {
	archive, err := repack(in)
	if err != nil {
		return nil, err
	}
	book, err := xlsxreader.NewReader(archive)
	if err != nil {
		return nil, err
	}
	if len(book.Sheets) == 0 {
		return nil, errors.New("it has no sheets")
	}
	cells := 0
	for _, name := range book.Sheets {
		t := worksheet{name: name}
		for row := range book.ReadRows(name) { // its goroutine ends only with the last row
			err = cmp.Or(err, t.add(row))
		}
		cells += len(t.rows) * t.width
		if cells > maxCells {
			err = fmt.Errorf("it spans more than the limit of %d cells", maxCells)
		}
		if err != nil {
			return nil, err
		}
		for r := range t.records {
			if len(t.top) == sampleRows {
				break
			}
			t.top = append(t.top, r)
		}
		_, t.known = t.top.findHeader(opts)
		sheets = append(sheets, t)
	}
	return sheets, nil
}

func (t *worksheet) add(row xlsxreader.Row) error {
	for _, c := range row.Cells {
		if c.ColumnIndex() < 0 || c.ColumnIndex() >= maxColumns {
			return fmt.Errorf("row %d has a cell outside the first %d columns", row.Index, maxColumns)
		}
		t.width = max(t.width, c.ColumnIndex()+1)
	}
	t.rows = append(t.rows, row)
	return row.Error
}

// records yields the rows, with their cells as a spreadsheet would save them in CSV.
func (t *worksheet) records(yield func(record) bool) {
	for _, row := range t.rows {
		r := record{line: row.Index, cells: make([][]byte, t.width)}
		for _, c := range row.Cells {
			if c.Type == xlsxreader.TypeBoolean {
				c.Value = map[string]string{"0": "FALSE", "1": "TRUE"}[c.Value]
			}
			r.cells[c.ColumnIndex()] = []byte(strings.ReplaceAll(c.Value, "_x000D_", "\r"))
		}
		if r.width() > 0 && !yield(r) {
			return
		}
	}
}
