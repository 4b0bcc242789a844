package rows

import (
	"bytes"
	"fmt"
	"unicode"
)

const fastTextPrefix = "__label__"

// readFastText reads lines of the form "__label__NAME text".
func readFastText(s *scanner, start int, opts Options, use func(Row) error) error {
	return s.each(start, func() (Row, error) {
		rest, labelled := bytes.CutPrefix(s.text, []byte(fastTextPrefix))
		if !labelled {
			return Row{Line: s.line, Text: s.text}, nil
		}
		text := bytes.TrimLeftFunc(rest, func(c rune) bool { return !unicode.IsSpace(c) })
		row := Row{Line: s.line, Label: rest[:len(rest)-len(text)], Text: trim(text)}
		if bytes.ContainsAny(row.Label, delimiters) {
			return row, fmt.Errorf("line %d has the label %.40q, for only a space ends a label in fastText's format; put one there, or read it as a table with Options.Delimiter", s.line, row.Label)
		}
		if opts.NeedLabel && bytes.HasPrefix(row.Text, []byte(fastTextPrefix)) {
			return row, fmt.Errorf("line %d has several labels, and a document can have only one class; keep one", s.line)
		}
		return row, nil
	}, use)
}
