package store

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Unsure is the verdict that no class may be named.
const Unsure = "unsure"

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
