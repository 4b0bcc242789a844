package rows

import (
	"bytes"
	"fmt"
	"unicode"
)

const fastTextPrefix = "__label__"

// readFastText reads lines of the form "__label__NAME text".
func readFastText(s *scanner, opts Options, use func(Row) error) error {
	started := false
	for s.scan() {
		row := Row{Line: s.line, Text: s.text}
		rest, labelled := bytes.CutPrefix(s.text, []byte(fastTextPrefix))
		if labelled {
			end := bytes.IndexFunc(rest, unicode.IsSpace)
			if end < 0 {
				end = len(rest)
			}
			row.Label, row.Text = rest[:end], trim(rest[end:])
		} else if !started || isFence(s.text) {
			row = Row{Line: s.line, Outside: true}
		}
		if opts.NeedLabel && bytes.HasPrefix(row.Text, []byte(fastTextPrefix)) {
			return fmt.Errorf("line %d has several labels, and a document can have only one class; keep one", s.line)
		}
		started = started || labelled
		if err := use(row); err != nil {
			return err
		}
	}
	return nil
}
