package rows

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// An object is one row of JSON.
type object map[string]json.RawMessage

func opensObject(line []byte) bool {
	before, _, found := bytes.Cut(line, []byte(`"`))
	return found && bytes.HasSuffix(bytes.TrimSpace(before), []byte("{")) && len(bytes.Trim(before, "[{ ")) == 0
}

// readJSON reads JSON Lines. Its columns are the keys in the sample.
func readJSON(s *scanner, start int, opts Options, use func(Row) error) error {
	var keys []string
	var top sample
	for lines := scannerOf(s.head()); len(top) < sampleRows && lines.scan(); {
		var o object
		if err := json.Unmarshal(lines.text, &o); err != nil && lines.line == start {
			return notAnObject(start, err)
		}
		for _, key := range slices.Sorted(maps.Keys(o)) {
			if len(keys) < sampleRows && indexOfKey(keys, key) < 0 {
				keys = append(keys, key)
			}
		}
		top = append(top, o.record(lines.line, keys))
	}
	c, err := chooseColumns(keys, true, top, opts)
	if err != nil {
		return err
	}
	return s.each(start, func() (Row, error) {
		var o object
		if err := json.Unmarshal(s.text, &o); err != nil {
			return Row{}, notAnObject(s.line, err)
		}
		return o.row(s.line, keys, &c, opts)
	}, use)
}

func notAnObject(line int, err error) error {
	return fmt.Errorf("line %d is not one JSON object (%w); mend it, and write null for NaN; jq -c '.[]' converts an array", line, err)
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
