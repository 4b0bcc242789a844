package spam

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/mail"
)

// A Mode says which fields make up a stamp.
type Mode int

// The modes.
const (
	Full  Mode = iota // X-Spam-Flag, X-Spam-Status, X-Spam-Level and X-Chaff
	Trial             // X-Chaff alone, so that another filter's fields stay in force
)

// RenamedPrefix goes before the name of an incoming field that could pass for
// part of a stamp, so that it is neither trusted nor lost.
const RenamedPrefix = "X-Chaff-Was-"

const (
	flagField   = "X-Spam-Flag"
	statusField = "X-Spam-Status"
	levelField  = "X-Spam-Level"
	ownField    = "X-Chaff"
)

// names returns the names of the mode's fields, in the order of a stamp.
func (m Mode) names() []string {
	if m == Trial {
		return []string{ownField}
	}
	return []string{flagField, statusField, levelField, ownField}
}

// Renames reports whether an incoming field of this name gets RenamedPrefix.
// One that has the prefix gets it again, so that renaming can be undone.
func (m Mode) Renames(name string) bool { return m.renamesLine([]byte(name)) }

// renamesLine is Renames for the field that starts a line. Mail programs allow
// space before the colon, and some a fold.
func (m Mode) renamesLine(line []byte) bool {
	if !mail.HasPrefixFold(line, "x-") {
		return false
	}
	if _, ok := cutPrefixFold(line, RenamedPrefix); ok {
		return true
	}
	for _, name := range m.names() {
		if rest, ok := cutPrefixFold(line, name); ok {
			rest = bytes.TrimLeft(rest, " \t\r")
			return len(rest) == 0 || rest[0] == ':' || rest[0] == '\n'
		}
	}
	return false
}

func cutPrefixFold(b []byte, prefix string) (rest []byte, ok bool) {
	if len(b) < len(prefix) || !bytes.EqualFold(b[:len(prefix)], []byte(prefix)) {
		return b, false
	}
	return b[len(prefix):], true
}

// A Field is a header field. Its value is one line of printable ASCII.
type Field struct {
	Name, Value string
}

// Fields returns the fields of the stamp, for a program that edits the header
// in its own way.
func (j Judgement) Fields(mode Mode) []Field {
	own := Field{ownField, j.String()}
	if mode == Trial {
		return []Field{own}
	}
	flag, answer := "NO", "No"
	if j.IsSpam() {
		flag, answer = "YES", "Yes"
	}
	return []Field{
		{flagField, flag},
		{statusField, answer + ", score=" + decimal(j.Points, 1) + " required=" + decimal(Required, 1) + " tests=" + j.Symbol()},
		{levelField, strings.Repeat("*", max(0, int(min(j.Points, MaxPoints))))},
		own,
	}
}

// String returns the value of the X-Chaff field.
func (j Judgement) String() string {
	s := token(j.Verdict) + "; probability=" + decimal(j.Probability, 4) + "; score=" + decimal(j.Points, 1)
	if j.Reason != "" {
		s += "; reason=" + strconv.QuoteToASCII(j.Reason)
	}
	return s
}

// Symbol names the verdict as SpamAssassin names a rule that matched:
// CHAFF_SPAM, CHAFF_UNSURE, or CHAFF_HAM for any other class.
func (j Judgement) Symbol() string {
	switch j.Verdict {
	case classifier.Spam:
		return "CHAFF_SPAM"
	case classifier.Unsure:
		return "CHAFF_UNSURE"
	}
	return "CHAFF_HAM"
}

func decimal(x float64, places int) string { return strconv.FormatFloat(x, 'f', places, 64) }

// token quotes a class's name unless it is a plain word.
func token(s string) string {
	if s == "" || strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
		return strconv.QuoteToASCII(s)
	}
	return s
}
