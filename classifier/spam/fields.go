package spam

import (
	"io"
	"strconv"
	"strings"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/mail"
)

// A Mode says which fields make up a stamp.
type Mode int

// The modes.
const (
	Full  Mode = iota // X-Spam-Status, X-Spam-Level, X-Chaff and, on spam, X-Spam-Flag
	Trial             // X-Chaff alone, so that another filter's fields stay in force
)

// RenamedPrefix goes before the name of an incoming field that could pass for
// part of a stamp, so that it is neither trusted nor lost.
const RenamedPrefix = mail.RenamedPrefix

// Renames reports whether an incoming field of this name gets RenamedPrefix.
// One that has the prefix gets it again, so that renaming can be undone.
func (m Mode) Renames(name string) bool { return mail.Renames([]byte(name), m == Trial) }

// Stamp writes a message with the judgement's fields at the top of its header,
// below a mailbox's "From " line, and with the line ends of the line that
// follows. Up to the first empty line, fields that mode renames get
// RenamedPrefix. Every other byte is copied as it is.
//
// An indented first line would continue the stamp's last field. So it is set
// off by an empty line, and X-Chaff says "separator=added".
func (j Judgement) Stamp(w io.Writer, message classifier.Document, mode Mode) error {
	var lines [][]byte
	for _, f := range j.Fields(mode) {
		lines = append(lines, []byte(f.Name+": "+f.Value))
	}
	return mail.Stamp(w, mail.Message{Data: message.Data, Large: message.Large}, lines, mode == Trial)
}

// Unstamped calls use with the message as it was before Stamp, byte for byte, or
// as it is if it does not begin with a stamp. The document is valid only during
// the call. Models take stamps off by themselves.
func Unstamped(message classifier.Document, use func(original classifier.Document) error) error {
	return mail.Unstamped(mail.Message{Data: message.Data, Large: message.Large}, func(m mail.Message, _ bool) error {
		message.Data, message.Large = m.Data, m.Large
		return use(message)
	})
}

// A Field is a header field. Its value is one line of printable ASCII.
type Field struct {
	Name, Value string
}

// Fields returns the fields of the stamp, for a program that edits the header
// in its own way.
func (j Judgement) Fields(mode Mode) []Field {
	own := Field{mail.OwnField, j.String()}
	if mode == Trial {
		return []Field{own}
	}
	scores := ", score=" + decimal(j.Points, 1) + " required=" + decimal(Required, 1) + " tests=" + j.Symbol()
	level := Field{mail.LevelField, strings.Repeat("*", max(0, int(min(j.Points, MaxPoints))))}
	if j.IsSpam() {
		return []Field{{mail.FlagField, "YES"}, {mail.StatusField, "Yes" + scores}, level, own}
	}
	// Some programs, such as spamass-milter, take any flag at all for YES.
	return []Field{{mail.StatusField, "No" + scores}, level, own}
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
