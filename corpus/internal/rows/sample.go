package rows

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A record is a line, or several that quotes join, cut into cells.
type record struct {
	line                int
	cells               [][]byte
	quoted, strayQuotes bool // it has quotes that follow CSV's rules, or that do not
}

// cell returns a cell without the space around it. A missing cell is empty.
func (r record) cell(i int) []byte {
	if i < 0 || i >= len(r.cells) {
		return nil
	}
	return trim(r.cells[i])
}

// label is cell, but empty where a program has marked a missing value.
func (r record) label(i int) []byte {
	switch string(r.cell(i)) {
	case "NA", "NaN", "NULL", "N/A", `\N`, "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!":
		return nil
	}
	return r.cell(i)
}

// width returns the number of cells up to the last that is not blank.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && len(r.cell(n-1)) == 0 {
		n--
	}
	return n
}

func (r record) texts(width int) (texts []string) {
	for i := range width {
		texts = append(texts, string(r.cell(i)))
	}
	return texts
}

func (r record) isCut() bool { return len(r.cells) > 1 }

func (r record) equals(other record, equal func(a, b []byte) bool) bool {
	for i := range max(len(r.cells), len(other.cells)) {
		if !equal(r.cell(i), other.cell(i)) {
			return false
		}
	}
	return true
}

// hasProse reports whether a cell is too much like a sentence to name a column.
func (r record) hasProse() bool {
	const nameBytes, nameWords = 40, 3 // the most that a name usually has
	return slices.ContainsFunc(r.texts(r.width()), func(text string) bool {
		return len(text) > nameBytes || strings.Count(text, " ") >= nameWords || strings.TrimRight(text, ".!") != text
	})
}

// A sample is a table's first records.
type sample []record

func (s sample) count(test func(record) bool) (n int) {
	for _, r := range s {
		if test(r) {
			n++
		}
	}
	return n
}

func (s sample) most(test func(record) bool) bool { return 2*s.count(test) > len(s) }

// hasLabel returns the test that tells a row from a title or header: its value
// in a column recurs, or is a usual label.
func (s sample) hasLabel(column int) func(record) bool {
	const keySize = 64 // tells a text from the others
	key := func(r record) string {
		label := r.label(column)
		return strings.ToLower(strings.TrimRight(norm.NFKC.String(string(label[:min(len(label), keySize)])), "."))
	}
	counts := map[string]int{}
	for _, r := range s {
		counts[key(r)]++
	}
	counts["spam"] += counts["ham"] // alone, it may name a column of 0 and 1
	return func(r record) bool {
		return key(r) != "" && (counts[key(r)] > 1 || slices.Contains(usualLabels, key(r)))
	}
}

// labelColumn returns which of two columns has more labels or, of equals, fewer words.
func (s sample) labelColumn() int {
	if lead := s.count(s.hasLabel(1)) - s.count(s.hasLabel(0)); lead > 0 || lead == 0 && s.words(1) < s.words(0) {
		return 1
	}
	return 0
}

func (s sample) words(column int) (n int) {
	for _, r := range s {
		n += len(bytes.Fields(r.cell(column)))
	}
	return n
}
