package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The classes of a spam filter, and the verdict that no class may be named.
const Ham, Spam, Unsure = "ham", "spam", "unsure"

// ErrLabel is wrapped by the error for a label that cannot be a class.
var ErrLabel = errors.New("unusable label")

// CheckLabel says why a label cannot name a class, if it cannot.
func CheckLabel(label string) error {
	switch {
	case strings.TrimSpace(label) == "":
		return fmt.Errorf("%w: it is empty", ErrLabel)
	case strings.EqualFold(label, Unsure):
		return fmt.Errorf("%w: %q is the verdict for doubtful documents, so give the class another name", ErrLabel, label)
	case len(label) > MaxLabelSize:
		return fmt.Errorf("%w: %.40q… is over %d bytes long", ErrLabel, label, MaxLabelSize)
	case !utf8.ValidString(label) || strings.ContainsFunc(label, unicode.IsControl):
		return fmt.Errorf("%w: %q is not printable UTF-8", ErrLabel, label)
	}
	return nil
}

// LabelKey returns what the labels of one class share. They may differ in letter
// case, width, spaces, a final full stop, and a plus sign before a whole number.
func LabelKey(label string) string {
	key := strings.ToLower(strings.ToUpper(norm.NFKC.String(label)))
	key = strings.TrimRight(strings.Join(strings.Fields(key), " "), ". ")
	if digits, signed := strings.CutPrefix(key, "+"); signed && digits != "" && strings.Trim(digits, "0123456789") == "" {
		return digits
	}
	return key
}

// SameLabel reports whether two labels name one class.
func SameLabel(a, b string) bool { return a == b || LabelKey(a) == LabelKey(b) }

// Match returns the index of the class that a label names, or -1. The exact
// spelling comes first, since the first release let classes differ in no more.
func Match(classes []string, label string) int {
	if i := slices.Index(classes, label); i >= 0 {
		return i
	}
	key := LabelKey(label)
	return slices.IndexFunc(classes, func(class string) bool { return LabelKey(class) == key })
}

// Spell returns the name of a label's class: one of classes, or else the label as
// it is written. Only Ham and Spam are put in lower case.
func Spell(classes []string, label string) string {
	if i := Match(classes, label); i >= 0 {
		return classes[i]
	}
	if key := LabelKey(label); key == Ham || key == Spam {
		return key
	}
	return label
}

// Spellings counts how often each label was written.
type Spellings map[string]int

// Classes is Spell for each label. A new class takes its commonest spelling.
func (s Spellings) Classes(known []string) map[string]string {
	labels := slices.Sorted(maps.Keys(s))
	slices.SortStableFunc(labels, func(a, b string) int { return s[b] - s[a] })
	classOf, first := map[string]string{}, map[string]string{}
	for _, label := range labels {
		key := LabelKey(label)
		if _, met := first[key]; !met {
			first[key] = Spell(known, label)
		}
		classOf[label] = first[key]
		if slices.Contains(known, label) {
			classOf[label] = label
		}
	}
	return classOf
}
