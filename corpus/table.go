package corpus

import (
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/rows"
)

// table yields the rows of a table or the lines of a file.
func (r *reader) table(table iter.Seq2[rows.Row, error], path string, sc scope) error {
	var labels labelSet
	sc.place = path
	// Whoever names one row, or the text and only that, means the label given.
	overruled := sc.label != "" && (r.only != "" || len(r.opts.TextColumns) > 0 && r.opts.LabelColumn == "")
	found := false
	var columns *Columns
	for row, err := range table {
		if err != nil {
			return err
		}
		if row.Outside || r.opts.Labelled && labels.isTotal(row) {
			r.skip(path, "lines outside the table")
			continue
		}
		if columns == nil && row.Header != nil {
			if columns = new(*row.Header); overruled {
				columns.Label = -1
			}
		}
		if overruled {
			row.Label = nil
		}
		own, err := labels.add(row.Label)
		if err != nil && r.opts.Labelled {
			return fmt.Errorf("line %d: %w; choose the label's column with Options.LabelColumn", row.Line, err)
		}
		if r.opts.Labelled && own != "" && sc.label != "" && own != sc.label {
			return fmt.Errorf("line %d has the label %q, not %q; give the table as a bare path to use its own labels, or name its text with Options.TextColumns to give every row this one", row.Line, own, sc.label)
		}
		d := Document{Source: path + ":" + strconv.Itoa(row.Line), Place: path, Row: true, Ordered: true}
		d.Data, d.Columns, d.Cells = row.Text, columns, row.Cells
		switch label, ok := r.admit(sc, account.State{}, nil); {
		case !ok:
		case r.opts.Labelled && label == "" && own == "":
			r.skip(path, "rows with no label")
		case r.opts.Labelled && len(row.Text) == 0:
			r.skip(path, "rows with no text")
		default:
			if d.Label = label; label == "" {
				d.Label = own
			}
			found = true
			r.emit(d)
		}
		if r.stopped {
			break
		}
	}
	if !found && r.bare(sc) {
		return errors.New("has no row with both a label and a text; fill them in, or choose other columns with Options.LabelColumn and Options.TextColumns")
	}
	return nil
}
