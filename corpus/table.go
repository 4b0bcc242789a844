package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus/internal/chunk"
	"github.com/chaff/chaff/corpus/internal/rows"
	"github.com/chaff/chaff/internal/store"
)

// A rowReader is rows.Read or rows.Lines.
type rowReader func(*chunk.Reader, rows.Options, func(rows.Row) error) error

// table reads the rows of a table or the lines of a file.
func (r *recogniser) table(read rowReader, in *chunk.Reader, path string, at location) error {
	opts := rows.Options{
		NeedLabel: r.needsOwnLabels(at), LabelColumn: r.opts.LabelColumn, TextColumns: r.opts.TextColumns,
		Delimiter: r.opts.Delimiter, Header: r.opts.Header, NoHeader: r.opts.NoHeader, KeepCells: r.opts.KeepCells,
	}
	if r.opts.ModelColumns != "" {
		opts.ModelColumns = strings.Split(r.opts.ModelColumns, "\t")
	}
	// Whoever names one row, or the text and only that, means the label given.
	overruled := at.Label != "" && (r.only != "" || len(opts.TextColumns) > 0 && opts.LabelColumn == "")
	var labels labelSet
	var columns []string
	var textColumns string
	usable, novel := 0, 0 // novel is the last row's line, if its label is new to the table and the model
	var totals totals
	err := read(in, opts, func(row rows.Row) error {
		if row.Outside {
			r.skip(path, "lines outside the table")
			return nil
		}
		if columns == nil && row.Columns != nil {
			columns, textColumns = row.Columns.Names, settingFor(row.Columns)
			r.tellColumns(row.Columns, overruled)
		}
		if !utf8.Valid(row.Text) || !utf8.Valid(row.Label) {
			r.warnOfCharset()
		}
		if overruled {
			row.Label = nil
		}
		known := len(labels.classes)
		own, err := labels.add(row.Label)
		novel = 0
		if len(labels.classes) > known && store.Match(r.opts.classes, own) < 0 {
			novel = row.Line
		}
		if err != nil && r.opts.Labelled {
			return fmt.Errorf("line %d: %w; choose the label's column with Options.LabelColumn", row.Line, err)
		}
		if r.opts.Labelled && own != "" && at.Label != "" && !store.SameLabel(own, at.Label) {
			return fmt.Errorf("line %d has the label %q, not %q; give the table as a bare path to use its own labels, or name its text with Options.TextColumns to give every row this one", row.Line, own, at.Label)
		}
		d := Document{Label: own, Source: path + ":" + strconv.Itoa(row.Line), Place: path, Row: true, Ordered: true}
		d.Data, d.Columns, d.TextColumns, d.Cells = row.Text, columns, textColumns, row.Cells
		it := item{Document: d, folder: at.Folder}
		if own == "" || len(row.Text) == 0 {
			return r.offer(it)
		}
		usable++
		if opts.NeedLabel && totals.hold(it, novel > 0 && usable >= fewRows) {
			novel = 0
			return nil
		}
		return cmp.Or(totals.release(r.offer), r.offer(it))
	})
	for range totals.held {
		r.skip(path, "totals below the table")
	}
	switch {
	case err != nil || !opts.NeedLabel:
		return err
	case usable == 0:
		return errors.New("has no row with both a label and a text; fill them in, or choose other columns with Options.LabelColumn and Options.TextColumns")
	case novel > 0 && usable >= fewRows && r.opts.Warned != nil:
		r.opts.Warned(fmt.Sprintf("%s: line %d, the last row, makes a class of its own; remove it if it is a total or a note", path, novel))
	}
	return labels.check(usable, opts.LabelColumn != "")
}

// totals are the rows at a table's end that each have a label of their own and a number
// for a text, where no text above is a number.
type totals struct {
	held       []item // they are rows after all, if another follows
	hasNumbers bool   // among the texts
}

// hold keeps a row back if it may be a total.
func (t *totals) hold(row item, hasNewLabel bool) bool {
	isNumber := !t.hasNumbers && !bytes.ContainsFunc(row.Data, unicode.IsLetter) && bytes.ContainsFunc(row.Data, unicode.IsDigit)
	if isNumber && hasNewLabel {
		t.held = append(t.held, row)
		return true
	}
	t.hasNumbers = t.hasNumbers || isNumber || len(t.held) > 0
	return false
}

// release offers the rows that were held.
func (t *totals) release(offer func(item) error) (err error) {
	for _, row := range t.held {
		err = cmp.Or(err, offer(row))
	}
	t.held = nil
	return err
}

// settingFor returns the text columns as a model remembers them, if it can.
func settingFor(c *rows.Columns) string {
	setting := strings.Join(c.TextNames(), "\t")
	if !c.Named || len(setting) > classifier.MaxColumnsSize {
		return ""
	}
	return setting
}

// tellColumns tells the caller which columns are read, if there was a choice.
func (r *recogniser) tellColumns(c *rows.Columns, overruled bool) {
	if r.opts.ChoseColumns == nil || len(c.Names) <= 2 {
		return
	}
	label := ""
	if c.Label >= 0 && !overruled {
		label = c.Names[c.Label]
	}
	r.opts.ChoseColumns(c.TextNames(), label)
}
