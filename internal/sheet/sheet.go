// Package sheet has what the writer and the reader of chaff's CSV share: the
// columns of results, and how a cell is made harmless without losing its text.
package sheet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Results returns the names of the columns of results, with so many classes listed.
// None is a usual name for labels, so that learning from a sheet never takes the
// model's guesses for the truth unasked.
func Results(classes int) []string {
	names := []string{"verdict", "probability", "likeliest", "reason"}
	for rank := 2; rank <= classes; rank++ {
		names = append(names, fmt.Sprint("likeliest_", rank), fmt.Sprint("probability_", rank))
	}
	return names
}

// IsResult reports whether a column has one of the names of Results.
func IsResult(name string) bool {
	return slices.Contains(Results(1), name) || slices.Contains([]string{"likeliest_", "probability_"}, strings.TrimRight(name, "0123456789"))
}

// HasResults reports whether a header is that of a sheet that chaff wrote. Some of
// the names are enough, as people delete columns.
func HasResults(header []string) bool {
	return slices.Contains(header, "likeliest") || slices.Contains(header, "verdict") && slices.Contains(header, "probability")
}

// Guard keeps a cell text. A spreadsheet would run one that starts like a formula, so
// that gets an apostrophe. A terminal would obey a control character, so all but tabs
// and line feeds are escaped as \x1b or \u009b, and so is a backslash that looks like that.
func Guard(cell string) string {
	var b strings.Builder
	if isFormula(cell) {
		b.WriteByte('\'')
	}
	for len(cell) > 0 {
		r, size := utf8.DecodeRuneInString(cell)
		if size == 1 {
			r = rune(cell[0]) // what is not UTF-8 is Latin-1
		}
		_, escapeSize := unescape(cell)
		switch {
		case r == '\t' || r == '\n' || escapeSize == 0 && !unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			b.WriteString(cell[:size])
		case size == 1:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
		cell = cell[size:]
	}
	return b.String()
}

// Unguard returns the cell that Guard was given.
func Unguard(cell string) string {
	var b strings.Builder
	for len(cell) > 0 {
		text, size := unescape(cell)
		if size == 0 {
			text, size = cell[:1], 1
		}
		b.WriteString(text)
		cell = cell[size:]
	}
	if isFormula(b.String()) {
		return strings.TrimPrefix(b.String(), "'")
	}
	return b.String()
}

// unescape reads an escape at the start of s. Its size is 0 if there is none.
func unescape(s string) (text string, size int) {
	if !strings.HasPrefix(s, `\x`) && !strings.HasPrefix(s, `\u`) {
		return "", 0
	}
	r, isRune, rest, err := strconv.UnquoteChar(s, 0)
	switch {
	case err != nil:
		return "", 0
	case isRune:
		return string(r), len(s) - len(rest)
	}
	return string([]byte{byte(r)}), len(s) - len(rest)
}

// isFormula reports whether a cell starts like a formula and is no number. It looks
// past apostrophes, so that Unguard can tell the one that Guard added.
func isFormula(cell string) bool {
	start := strings.TrimLeft(cell, "' \t\r\n")
	if start == "" || !strings.Contains("=+-@", start[:1]) {
		return false
	}
	return start[0] == '=' || strings.Trim(start[1:], "0123456789., ") != ""
}
