package sheet

import (
	"strings"
	"testing"
	"unicode"
)

var guarded = map[string]string{
	"plain,\n\ttext":       "plain,\n\ttext",
	"-5":                   "-5",
	"'tis":                 "'tis",
	"- a list":             "'- a list",
	"'=1":                  "''=1",
	"\r=1":                 `'\x0d=1`,
	"\x1b[2J\a\x7f":        `\x1b[2J\x07\x7f`,
	"\u009b\x9b\u202e\xe9": `\u009b\x9b\u202e` + "\xe9",
	`C:\users\x1b`:         `C:\users\x5cx1b`,
}

func TestGuard(t *testing.T) {
	for cell, want := range guarded {
		if got := Guard(cell); got != want {
			t.Errorf("%q: got %q, want %q", cell, got, want)
		}
	}
}

func FuzzUnguardUndoesGuard(f *testing.F) {
	for cell := range guarded {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		got := Guard(cell)
		acts := strings.ContainsFunc(got, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' })
		if acts || Unguard(got) != cell {
			t.Errorf("%q became %q, and then %q", cell, got, Unguard(got))
		}
	})
}
