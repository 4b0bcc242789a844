package program

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Join returns one JSON object with the fields of two. The first must have some.
func Join[A, B any](first A, second B) (json.RawMessage, error) {
	a, errA := json.Marshal(first)
	b, errB := json.Marshal(second)
	if err := cmp.Or(errA, errB); err != nil || string(b) == "{}" {
		return a, err
	}
	return slices.Concat(a[:len(a)-1], []byte(","), b[1:]), nil
}
