package corpus

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/chaff/chaff/corpus/internal/account"
	"github.com/chaff/chaff/corpus/internal/rows"
)

// The labels of mail in an account.
const (
	ham  = "ham"
	spam = "spam"
)

// unreadGrace is how long unread mail may be spam that its owner has not seen.
const unreadGrace = 7 * 24 * time.Hour

// maxLabelSize is the most bytes in a label from a table or index. A longer
// one is a text, taken from the wrong column.
const maxLabelSize = 200

// A scope is what is known about documents from where they lie.
type scope struct {
	label   string       // given by the source or a class folder
	wanted  account.Role // the role that label names, which is then not left out
	account bool         // folders and flags give the labels
	store   bool         // in a mail program's folder, whose other files are its own
	role    account.Role
	named   bool // the path itself was given, not a folder above it
	ordered bool // an index gave the order
	place   string
}

func labelled(label string) scope {
	if label == "" {
		return scope{}
	}
	return scope{label: label, wanted: account.NameRole(label)}
}

// bare reports whether documents in sc must bring their own labels.
func (r *reader) bare(sc scope) bool { return r.opts.Labelled && sc.label == "" && !sc.account }

// admit returns the label of a document, or counts it as left out and reports
// false. It calls arrived only for unread mail in an account.
func (r *reader) admit(sc scope, state account.State, arrived func() time.Time) (string, bool) {
	label, reason := r.judge(sc, state, arrived)
	if reason != "" {
		r.skip(sc.place, reason)
	}
	return label, reason == ""
}

func (r *reader) judge(sc scope, state account.State, arrived func() time.Time) (label, reason string) {
	role := sc.role.Child(state.Role)
	junk := role == account.Junk || state.Junk && !state.NotJunk
	r.sawJunk = r.sawJunk || junk
	switch {
	case state.Deleted:
		return "", "deleted"
	case !r.opts.Labelled:
		return sc.label, ""
	case role.Unwanted() != "" && role != sc.wanted:
		return "", role.Unwanted()
	case !sc.account && junk && sc.wanted != account.Junk:
		return "", "junk, so not " + sc.label
	case !sc.account:
		return sc.label, ""
	case junk && state.NotJunk && !state.Junk:
		return "", "in the junk folder but marked as not junk"
	case junk:
		return spam, ""
	case state.Unread && !state.NotJunk && r.opts.Now.Sub(arrived()) < unreadGrace:
		return "", "unread and under a week old"
	}
	return ham, ""
}

// NormalLabel returns the one spelling of labels that differ only in case,
// spaces or width. Bytes that are not UTF-8 are taken as Latin-1, as they are in texts.
func NormalLabel(label string) string {
	if !utf8.ValidString(label) {
		letters := make([]rune, len(label))
		for i := range letters {
			letters[i] = rune(label[i])
		}
		label = string(letters)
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
		if n, err := strconv.ParseFloat(label, 64); err == nil && n == math.Trunc(n) && math.Abs(n) < 1e9 {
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
	if len(written) > maxLabelSize {
		return "", fmt.Errorf("the label %.40q… is longer than the limit of %d bytes", written, maxLabelSize)
	}
	if s.classes == nil {
		s.spellings, s.classes = map[string]string{}, map[string]bool{}
	}
	label := cellLabel(string(written))
	if !s.classes[label] && len(s.classes) == MaxClasses {
		return "", fmt.Errorf("the label %.40q is one more than the limit of %d classes", written, MaxClasses)
	}
	if s.classes[label] = true; len(s.spellings) < 10*MaxClasses {
		s.spellings[string(written)] = label
	}
	return label, nil
}
