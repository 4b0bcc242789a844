package rows

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

func isObject(line []byte) bool { return line[0] == '{' && json.Valid(line) }

// isJSONDocument reports whether a first line opens an array of objects, or an
// object that is spread over several lines.
func isJSONDocument(line []byte) bool {
	rest := bytes.TrimLeft(line, "[ ")
	return len(rest) == 0 || string(rest) == "{" || line[0] == '[' && bytes.HasPrefix(rest, []byte(`{"`))
}

// An object is one line of JSON Lines.
type object map[string]json.RawMessage

// readJSON reads JSON Lines. Its columns are the keys in the sample.
func readJSON(s *scanner, sample []byte, opts Options, use func(Row) error) error {
	objects := sampleObjects(sample)
	keys := keysOf(objects)
	cols, err := namedColumns(keys, opts)
	if err != nil {
		return err
	}
	records := make([]record, len(objects))
	for i, o := range objects {
		records[i].cells = o.cells(keys)
	}
	if err := cols.checkText(keys, records, opts); err != nil {
		return err
	}
	cols.setNames(keys, len(keys))
	used := cols.Text
	if cols.Label >= 0 {
		used = append([]int{cols.Label}, used...)
	}
	cells := make([][]byte, len(keys))
	o := object{}
	started := false
	for s.scan() {
		row := Row{Line: s.line, Outside: true}
		started = started || s.text[0] == '{'
		if started && !isFence(s.text) {
			clear(o)
			if err := json.Unmarshal(s.text, &o); err != nil {
				return fmt.Errorf("line %d is not one JSON object (%w); mend or remove it", s.line, err)
			}
			for _, i := range used {
				value := o.get(keys[i])
				if value == nil && len(cols.Text) == 1 && i == cols.Text[0] {
					return fmt.Errorf("line %d has no %q; mend or remove it, or choose another key with Options.TextColumns", s.line, keys[i])
				}
				if cells[i], err = scalar(value); err != nil && (i != cols.Label || opts.NeedLabel) {
					return fmt.Errorf("line %d: %q %w; choose another key with Options.LabelColumn or Options.TextColumns", s.line, keys[i], err)
				}
			}
			row = cols.row(s.line, cells)
			if opts.KeepCells {
				row.Cells = cols.texts(o.cells(keys))
			}
		}
		if err := use(row); err != nil {
			return err
		}
	}
	return nil
}

// sampleObjects returns the first objects.
func sampleObjects(sample []byte) (objects []object) {
	for line := range bytes.Lines(sample) {
		var o object
		if json.Unmarshal(line, &o) != nil {
			continue // a bad line is reported when it is read
		}
		objects = append(objects, o)
		if len(objects) == sampleRows {
			break
		}
	}
	return objects
}

// keysOf returns the keys of objects, sorted, in one spelling each.
func keysOf(objects []object) []string {
	o := object{}
	for _, other := range objects {
		maps.Copy(o, other)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o)), func(key string) bool {
		repeated := seen[columnName(key)]
		seen[columnName(key)] = true
		return repeated
	})
}

// get returns the value of key, however the key is spelt, or nil.
func (o object) get(key string) json.RawMessage {
	if value, ok := o[key]; ok {
		return value
	}
	for _, other := range slices.Sorted(maps.Keys(o)) {
		if columnName(other) == columnName(key) {
			return o[other]
		}
	}
	return nil
}

// cells returns the values of keys as text, and as JSON where there are several.
func (o object) cells(keys []string) [][]byte {
	cells := make([][]byte, len(keys))
	for i, key := range keys {
		var err error
		if cells[i], err = scalar(o.get(key)); err != nil {
			cells[i] = o.get(key)
		}
	}
	return cells
}

// scalar returns a string, number or boolean as text, also if it is alone in a list.
func scalar(value json.RawMessage) ([]byte, error) {
	switch {
	case len(value) == 0 || string(value) == "null":
		return nil, nil
	case value[0] == '"' && bytes.IndexByte(value, '\\') < 0:
		return trim(value[1 : len(value)-1]), nil
	case value[0] == '"':
		var s string
		err := json.Unmarshal(value, &s)
		return trim([]byte(s)), err
	case value[0] != '[' && value[0] != '{':
		return value, nil
	}
	var list []json.RawMessage
	if json.Unmarshal(value, &list) != nil || len(list) > 1 || len(list) == 1 && list[0][0] == '[' {
		return nil, errors.New("holds several values, not one")
	}
	if len(list) == 0 {
		return nil, nil
	}
	return scalar(list[0])
}
