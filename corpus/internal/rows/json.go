package rows

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
)

// An object is one row of JSON.
type object map[string]json.RawMessage

// opensJSON reports whether text starts with brackets and a string, or is an empty array.
func opensJSON(text []byte) bool {
	rest := bytes.TrimLeft(text, "[{ \t\r\n")
	return len(rest) < len(text) && (bytes.HasPrefix(rest, []byte(`"`)) || string(rest) == "]")
}

// readJSON reads JSON Lines, or an array, that starts on a line. Its columns are
// the keys in the sample.
func readJSON(s *scanner, start int, isArray bool, opts Options, use func(Row) error) error {
	each, head := (*scanner).each, scannerOf(s.head())
	if isArray { // whose first object may span any number of lines
		each, head = (*scanner).eachElement, scannerOf(s.in.Peek(maxRowSize))
	}
	var keys []string
	var top sample
	err := each(head, start, func() (Row, error) {
		o, err := head.object()
		if err != nil || len(top) == sampleRows {
			return Row{}, cmp.Or(err, io.EOF)
		}
		for _, key := range slices.Sorted(maps.Keys(o)) {
			if len(keys) < maxColumns && indexOfKey(keys, key) < 0 {
				keys = append(keys, key)
			}
		}
		top = append(top, o.record(head.line, keys))
		return Row{}, nil
	}, func(Row) error { return nil })
	if len(top) == 0 { // any later error is met again below, unless only the sample's end caused it
		return err
	}
	c, err := chooseColumns(keys, true, top, opts)
	if err != nil {
		return err
	}
	return each(s, start, func() (Row, error) {
		o, err := s.object()
		if err != nil {
			return Row{}, err
		}
		return o.row(s.line, keys, &c, opts)
	}, use)
}

func (s *scanner) object() (o object, err error) {
	if err := json.Unmarshal(s.text, &o); err != nil {
		return nil, fmt.Errorf("line %d is not one JSON object (%w); mend it, write null for NaN, or put objects that span lines in one array", s.line, err)
	}
	return o, nil
}

func indexOfKey(keys []string, key string) int {
	if i := slices.Index(keys, key); i >= 0 {
		return i
	}
	return slices.IndexFunc(keys, func(other string) bool { return columnName(other) == columnName(key) })
}

// record has a cell for each of the keys, however the object spells it.
func (o object) record(line int, keys []string) record {
	r := record{line: line, cells: make([][]byte, len(keys))}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if i := indexOfKey(keys, key); i >= 0 {
			r.cells[i] = scalar(o[key])
		}
	}
	return r
}

// row refuses an object that lacks the text, or has several values for one.
func (o object) row(line int, keys []string, c *Columns, opts Options) (Row, error) {
	r := o.record(line, keys)
	if len(c.Text) == 1 && r.cells[c.Text[0]] == nil {
		return Row{}, fmt.Errorf("line %d has no %q; mend or remove it, or choose another key with Options.TextColumns", line, keys[c.Text[0]])
	}
	for i, key := range keys {
		used := slices.Contains(c.Text, i) || i == c.Label && opts.NeedLabel
		if used && bytes.IndexAny(o[key], "[{") == 0 && bytes.IndexAny(r.cells[i], "[{") == 0 {
			return Row{}, fmt.Errorf("line %d: %q holds several values, not one; choose another key with Options.LabelColumn or Options.TextColumns", line, key)
		}
	}
	return c.row(r, opts), nil
}

// scalar returns a value as text, also if it is alone in a list. Several stay JSON.
func scalar(value json.RawMessage) []byte {
	var text string
	var list []json.RawMessage
	switch {
	case value[0] == '"' && bytes.IndexByte(value, '\\') < 0: // bytes that are not UTF-8 are kept
		return value[1 : len(value)-1]
	case json.Unmarshal(value, &text) == nil:
		return []byte(text)
	case json.Unmarshal(value, &list) != nil || len(list) > 1 || len(list) == 1 && list[0][0] == '[':
		return value
	case len(list) == 0:
		return []byte{}
	}
	return scalar(list[0])
}
