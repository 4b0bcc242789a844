package rows

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The options that choose columns, as errors name them.
const (
	labelOption = "Options.LabelColumn"
	textOption  = "Options.TextColumns"
)

// setNames names the columns of a table of some width, whose header may lack some.
func (c *Columns) setNames(names []string, width int) {
	c.Names = make([]string, width)
	for i := range c.Names {
		c.Names[i] = "column " + strconv.Itoa(i+1)
		if i < len(names) && names[i] != "" {
			c.Names[i] = names[i]
		}
	}
}

// texts returns a cell for each column.
func (c *Columns) texts(cells [][]byte) []string {
	texts := make([]string, len(c.Names))
	for i := range texts {
		texts[i] = string(cell(cells, i))
	}
	return texts
}

// checkText refuses a text that was chosen by a weak name, such as a subject or
// an address, while the sample has most of its words in a column left unused.
func (c *Columns) checkText(names []string, sample []record, opts Options) error {
	if len(opts.TextColumns) > 0 {
		return nil
	}
	words := func(column int) (n int) {
		for _, r := range sample {
			n += len(bytes.Fields(cell(r.cells, column)))
		}
		return n
	}
	chosen := 0
	for _, i := range c.Text {
		if name := columnName(names[i]); textRank(name) > 1 && name != "email" {
			return nil
		}
		chosen += words(i)
	}
	const proseWords = 5 // more than a date or a person's name has
	for i := range names {
		if i != c.Label && !slices.Contains(c.Text, i) && words(i) > max(chosen, proseWords*len(sample)) {
			return fmt.Errorf("column %q holds more text than %q; choose one or several with Options.TextColumns, by name or number: the columns are %s",
				names[i], names[c.Text[0]], list(names))
		}
	}
	return nil
}

// row picks a row's label and text from its cells. Missing cells are empty.
func (c *Columns) row(line int, cells [][]byte) Row {
	row := Row{Line: line, Label: cell(cells, c.Label), Columns: c}
	for _, i := range c.Text {
		if text := cell(cells, i); len(row.Text) == 0 {
			row.Text = text
		} else if len(text) > 0 {
			row.Text = bytes.Join([][]byte{row.Text, text}, []byte("\n"))
		}
	}
	return row
}

func cell(cells [][]byte, i int) []byte {
	if i < 0 || i >= len(cells) {
		return nil
	}
	return trim(cells[i])
}

// columnName returns the form in which names of columns are compared.
func columnName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool {
		return c <= ' ' || strings.ContainsRune("_-#*:\u00a0", c)
	}), " ")
}

// labelRank is 0 unless the name is usual for labels, and higher the surer.
func labelRank(name string) int {
	switch name {
	case "label", "labels":
		return 3
	case "class", "category", "target", "sentiment", "polarity", "label text", "label name", "class name", "class label",
		"spam/ham", "ham/spam", "is spam", "v1":
		return 2
	case "topic", "intent", "tag", "type", "spam", "emotion", "genre", "y", "email type":
		return 1
	}
	return 0
}

// textRank is 0 unless the name is usual for texts, and higher the surer.
func textRank(name string) int {
	switch name {
	case "text":
		return 4
	case "content", "message", "body", "review", "sentence", "tweet", "sms", "msg", "utterance", "document",
		"review text", "comment text", "message text", "email text", "tweet text", "full text", "v2":
		return 3
	case "comment", "description", "question", "abstract", "email":
		return 2
	case "subject", "title", "headline":
		return 1
	}
	return 0
}

// best returns the columns of the highest rank above 0.
func best(names []string, rank func(string) int) (found []int) {
	top := 1
	for i, name := range names {
		if r := rank(columnName(name)); r > top {
			top, found = r, []int{i}
		} else if r == top {
			found = append(found, i)
		}
	}
	return found
}

// namedColumns chooses among columns with these names: as the options say, and
// otherwise by the usual names. A subject or title joins the text found so.
func namedColumns(names []string, opts Options) (Columns, error) {
	c, err := chosenColumns(names, opts)
	if err != nil {
		return c, err
	}
	free := slices.Clone(names)
	for i := range free {
		if i == c.Label || slices.Contains(c.Text, i) {
			free[i] = ""
		}
	}
	if c.Label < 0 {
		if found := best(free, labelRank); len(found) == 1 {
			c.Label = found[0]
		} else if opts.NeedLabel {
			return c, undecided("label", labelOption, names)
		}
	}
	if c.Text == nil {
		c.Text = best(free, textRank)
		if len(c.Text) != 1 {
			return c, undecided("text", textOption, names)
		}
		for i, name := range slices.Backward(free) {
			if textRank(columnName(name)) == 1 && !slices.Contains(c.Text, i) {
				c.Text = slices.Insert(c.Text, 0, i)
			}
		}
	}
	return c, nil
}

// chosenColumns finds the columns that the options name.
func chosenColumns(names []string, opts Options) (c Columns, err error) {
	c.Label = -1
	if opts.LabelColumn != "" {
		if c.Label, err = findColumn(names, opts.LabelColumn, labelOption); err != nil {
			return c, err
		}
	}
	for _, wanted := range opts.TextColumns {
		i, err := findColumn(names, wanted, textOption)
		if err != nil {
			return c, err
		}
		if i == c.Label {
			return c, fmt.Errorf("column %q cannot be both the label and the text; the columns are %s", wanted, list(names))
		}
		c.Text = append(c.Text, i)
	}
	return c, nil
}

func findColumn(names []string, wanted, option string) (int, error) {
	same := func(name string) bool { return name != "" && columnName(name) == columnName(wanted) }
	if i := slices.IndexFunc(names, same); i >= 0 {
		if slices.ContainsFunc(names[i+1:], same) {
			return 0, fmt.Errorf("has several columns named %q; give %s a number: the columns are %s", wanted, option, list(names))
		}
		return i, nil
	}
	if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(names) {
		return n - 1, nil
	}
	return 0, fmt.Errorf("has no column %q for %s; the columns are %s", wanted, option, list(names))
}

// undecided is the error for a table whose label or text has no clear column.
func undecided(what, option string, names []string) error {
	return fmt.Errorf("cannot tell which column holds the %s; choose with %s, by name or number: the columns are %s", what, option, list(names))
}

// list shows columns by number, each with the start of its name or first cell.
func list(names []string) string {
	const most = 50
	var shown []string
	for i, name := range names[:min(len(names), most)] {
		shown = append(shown, fmt.Sprintf("%d %.40q", i+1, name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
