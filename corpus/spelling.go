package corpus

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
)

const (
	// maxSpellings bounds the labels, as written, whose normal form is remembered.
	maxSpellings = 10 * classifier.MaxClasses

	fewRows       = 10  // in fewer, any label may be rare
	maxWholeLabel = 1e9 // a number from here up stays as it was written
)

// NormalLabel returns a label as it is spelled, with its spaces trimmed and collapsed.
// Only ham and spam are put in lower case. Bytes that are not UTF-8 are taken as
// Latin-1, as they are in texts.
func NormalLabel(label string) string {
	if !utf8.ValidString(label) {
		label, _ = charmap.ISO8859_1.NewDecoder().String(label) // every byte has a letter
	}
	return store.Spell(nil, strings.Join(strings.Fields(label), " "))
}

// cellLabel is NormalLabel for what programs write in cells: "1.0" is "1".
func cellLabel(written string) string {
	label := NormalLabel(written)
	if strings.Contains(label, ".") {
		if n, err := strconv.ParseFloat(label, 64); err == nil && n == math.Trunc(n) && math.Abs(n) < maxWholeLabel {
			return strconv.Itoa(int(n))
		}
	}
	return label
}

// A labelSet holds the labels of one table or index, and enforces the limits.
type labelSet struct {
	spellings map[string]string
	classes   map[string]bool // by their keys
}

// add returns the normal form of a label as written.
func (s *labelSet) add(written []byte) (string, error) {
	if label, ok := s.spellings[string(written)]; ok || len(written) == 0 {
		return label, nil
	}
	if len(written) > classifier.MaxLabelSize {
		return "", fmt.Errorf("the label %.40q… is longer than the limit of %d bytes", written, classifier.MaxLabelSize)
	}
	if s.classes == nil {
		s.spellings, s.classes = map[string]string{}, map[string]bool{}
	}
	label := cellLabel(string(written))
	key := store.LabelKey(label)
	if !s.classes[key] && len(s.classes) == classifier.MaxClasses {
		return "", fmt.Errorf("the label %.40q is one more than the limit of %d classes", written, classifier.MaxClasses)
	}
	s.classes[key] = true
	if len(s.spellings) < maxSpellings {
		s.spellings[string(written)] = label
	}
	return label, nil
}

// check refuses a table's labels if they are no classes: nearly all different,
// or lists of others. Whoever chose the column may have a few rows of many classes.
func (s *labelSet) check(rows int, chosen bool) error {
	const fewChosenRows, nearlyAll = 100, 0.9
	if float64(len(s.classes)) > nearlyAll*float64(rows) && (rows >= fewChosenRows || rows >= fewRows && !chosen) {
		return fmt.Errorf("has %d different labels in %d rows, as if they were texts or row names; choose their column with Options.LabelColumn, or give Options.Delimiter", len(s.classes), rows)
	}
	for _, label := range slices.Sorted(maps.Keys(s.classes)) {
		parts := strings.FieldsFunc(label, func(c rune) bool { return strings.ContainsRune(",;|", c) })
		if len(parts) > 1 && (label[0] == '[' || !slices.ContainsFunc(parts, func(part string) bool { return !s.classes[strings.TrimSpace(part)] })) {
			return fmt.Errorf("the label %q is a list of labels, and a document can have only one class; keep one in each row, or choose another column with Options.LabelColumn", label)
		}
	}
	return nil
}
