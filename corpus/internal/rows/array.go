package rows

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// eachElement is each for a JSON array. An element's position stands for its
// line, since all may be on one.
func (s *scanner) eachElement(start int, parse func() (Row, error), use func(Row) error) error {
	for s.line+1 < start {
		if title := trim(s.take(len(s.peek(0)), 1)); len(title) > 0 {
			if err := use(Row{Line: s.line, Outside: true}); err != nil {
				return err
			}
		}
	}
	s.line = 0
	limited := &io.LimitedReader{R: s.in, N: maxRowSize}
	decoder := json.NewDecoder(limited)
	_, err := decoder.Token() // the opening bracket
	for err == nil && decoder.More() {
		var element json.RawMessage
		if err = decoder.Decode(&element); err != nil {
			break
		}
		s.line, s.text, limited.N = s.line+1, element, maxRowSize
		row, err := parse()
		if err == nil {
			err = use(row)
		}
		if err != nil {
			return fmt.Errorf("%w (in an array, line N is the Nth object)", err)
		}
	}
	if err == nil {
		_, err = decoder.Token() // the closing one
	}
	if err != nil {
		return fmt.Errorf("the JSON array is broken or cut short after object %d (%w); mend it, write null for NaN, and keep each object under %d MiB", s.line, err, maxRowSize>>20)
	}
	rest, err := io.ReadAll(io.MultiReader(decoder.Buffered(), limited))
	if after := string(trim(rest)); after != "" && after != fence {
		return errors.New("goes on after its JSON array; put all objects in one array, or one on each line")
	}
	return err
}
