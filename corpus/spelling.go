package corpus

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus/internal/rows"
)

const (
	// maxSpellings bounds the labels, as written, whose normal form is remembered.
	maxSpellings = 10 * classifier.MaxClasses

	maxWholeLabel = 1e9 // a number from here up stays as it was written
)

// NormalLabel returns the one spelling of labels that differ only in case,
// spaces or width. Bytes that are not UTF-8 are taken as Latin-1, as they are in texts.
func NormalLabel(label string) string {
	if !utf8.ValidString(label) {
		label, _ = charmap.ISO8859_1.NewDecoder().String(label) // every byte has a letter
	}
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(label))), " ")
}

// cellLabel is NormalLabel for what people type in cells and programs write
// there: "ham." is "ham", "1.0" is "1", and a mark for a missing value is "".
func cellLabel(written string) string {
	switch written {
	case "NaN", "NULL", "N/A", `\N`, "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!":
		return ""
	}
	label := NormalLabel(written)
	if strings.ContainsAny(label, ".+") {
		if n, err := strconv.ParseFloat(label, 64); err == nil && n == math.Trunc(n) && math.Abs(n) < maxWholeLabel {
			return strconv.Itoa(int(n))
		}
	}
	if word, rest, _ := strings.Cut(label, "."); word != "" && rest == "" {
		return strings.TrimSpace(word)
	}
	return label
}

// A labelSet holds the labels of one table or index, and enforces the limits.
type labelSet struct {
	spellings map[string]string
	classes   map[string]bool
}

// isTotal reports whether a row is a spreadsheet's sum of numeric labels.
func (s *labelSet) isTotal(row rows.Row) bool {
	return bytes.EqualFold(row.Text, []byte("total")) && isNumber(string(row.Label)) && len(s.classes) > 0 && !s.classes[string(row.Label)]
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
	if !s.classes[label] && len(s.classes) == classifier.MaxClasses {
		return "", fmt.Errorf("the label %.40q is one more than the limit of %d classes", written, classifier.MaxClasses)
	}
	s.classes[label] = true
	if len(s.spellings) < maxSpellings {
		s.spellings[string(written)] = label
	}
	return label, nil
}
