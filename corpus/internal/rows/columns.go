package rows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chaff/chaff/internal/sheet"
)

// Columns are those of a table, and the ones among them that were chosen.
type Columns struct {
	Names []string // "column 3" for one that has no name
	Label int      // an index of Names, or -1 if there is no label
	Text  []int    // in the order in which they are joined
	Named bool     // by a header or by keys

	guarded bool // chaff wrote the table, and its cells are as sheet.Guard left them
}

// TextNames returns the names of the text's columns, each on one line.
func (c *Columns) TextNames() (names []string) {
	for _, i := range c.Text {
		names = append(names, strings.Join(strings.Fields(c.Names[i]), " "))
	}
	return names
}

// row picks a row's label and text from a record.
func (c *Columns) row(r record, opts Options) Row {
	if c.guarded {
		r.cells = slices.Clone(r.cells)
		for i, cell := range r.cells {
			r.cells[i] = []byte(sheet.Unguard(string(cell)))
		}
	}
	row := Row{Line: r.line, Label: r.label(c.Label), Text: r.cell(c.Text[0]), Columns: c}
	for _, i := range c.Text[1:] {
		row.Text = trim(slices.Concat(row.Text, []byte("\n"), r.cell(i)))
	}
	if opts.KeepCells {
		row.Cells = r.texts(len(c.Names))
	}
	return row
}

// chooseColumns chooses among the cells of a header or, if the columns are not
// named, of the first row.
func chooseColumns(first []string, named bool, rows sample, opts Options) (Columns, error) {
	c := Columns{Names: slices.Clone(first), Label: -1, Named: named, guarded: named && sheet.HasResults(first)}
	for i, name := range first {
		if !named || name == "" {
			c.Names[i] = "column " + strconv.Itoa(i+1)
		}
	}
	lacks := func(name string) bool {
		return len(c.free(columnName(name))) != 1 || columnName(name) == columnName(opts.LabelColumn)
	}
	if len(opts.TextColumns) == 0 && named && !slices.ContainsFunc(opts.ModelColumns, lacks) {
		for _, name := range opts.ModelColumns {
			c.Text = append(c.Text, c.free(columnName(name))...)
		}
	}
	if err := cmp.Or(c.chooseAsked(opts), c.chooseUsual(rows), c.chooseByRows(rows, opts)); err != nil {
		return c, fmt.Errorf("%w: the columns are %s", err, list(first))
	}
	return c, nil
}

// chooseAsked takes the columns that the options give. A number is a position.
func (c *Columns) chooseAsked(opts Options) error {
	for i, wanted := range append([]string{opts.LabelColumn}, opts.TextColumns...) {
		found := c.free(columnName(wanted))
		if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(c.Names) && c.isFree(n-1) {
			found = []int{n - 1}
		}
		switch {
		case i == 0 && wanted == "":
		case len(found) != 1:
			option := []string{"Options.LabelColumn", "Options.TextColumns"}[min(i, 1)]
			return fmt.Errorf("has no column %q for %s; give different columns, each by its number or a name that it alone has", wanted, option)
		case i == 0:
			c.Label = found[0]
		default:
			c.Text = append(c.Text, found[0])
		}
	}
	return nil
}

// chooseUsual takes what has one best name. A subject or title joins the text.
func (c *Columns) chooseUsual(rows sample) error {
	if found := c.best(labelNames); c.Label < 0 && len(found) == 1 {
		c.Label = found[0]
	}
	found := c.best(textNames)
	if c.Text != nil || len(found) != 1 {
		return nil
	}
	text := found[0]
	c.Text = append(slices.DeleteFunc(c.free(subjectNames...), func(i int) bool { return i == text }), text)
	// A subject or an address must not stand in for a body with an unusual name.
	const proseWords = 5 // more than a date or a person's name has
	name := columnName(c.Names[text])
	for i := 0; i < len(c.Names) && (name == "email" || slices.Contains(subjectNames, name)); i++ {
		if c.isFree(i) && rows.words(i) > max(rows.words(text), proseWords*len(rows)) {
			return fmt.Errorf("column %q holds more text than %q; choose one or several with Options.TextColumns, by name or number", c.Names[i], c.Names[c.Text[0]])
		}
	}
	return nil
}

// chooseByRows takes what only one of two columns can be, and refuses what is
// still open. Only tabs are trusted to make columns where no labels are seen.
func (c *Columns) chooseByRows(rows sample, opts Options) error {
	label, pair, unnamed := rows.labelColumn(), len(c.Names) == 2, knownNames(c.Names, Options{}) == 0
	if pair && len(c.Text) == 1 {
		label = 1 - c.Text[0]
	}
	evident := rows.most(rows.hasLabel(label)) || unnamed && (opts.NeedLabel || opts.Delimiter == "\t")
	if pair && c.Label < 0 && c.isFree(label) && evident && (opts.NeedLabel || c.Text == nil) {
		c.Label = label
	}
	if c.Text == nil && unnamed && (pair && c.Label >= 0 || len(c.Names) == 1 && c.Label < 0) {
		c.Text = []int{len(c.Names) - 1 - max(c.Label, 0)}
	}
	switch {
	case c.Label < 0 && opts.NeedLabel:
		return errors.New("cannot tell which column holds the label; choose with Options.LabelColumn, by name or number")
	case c.Text == nil:
		return errors.New("cannot tell which column holds the text; read whole lines with Options.Lines, or choose with Options.TextColumns, by name or number")
	}
	return nil
}

func (c *Columns) isFree(i int) bool { return i != c.Label && !slices.Contains(c.Text, i) }

// free returns the columns that have one of the names and are not yet chosen.
func (c *Columns) free(names ...string) (found []int) {
	for i, name := range c.Names {
		if c.isFree(i) && slices.Contains(names, columnName(name)) {
			found = append(found, i)
		}
	}
	return found
}

// best returns the free columns of the first group of names that has any.
func (c *Columns) best(groups [][]string) (found []int) {
	for i := 0; i < len(groups) && found == nil; i++ {
		found = c.free(groups[i]...)
	}
	return found
}
