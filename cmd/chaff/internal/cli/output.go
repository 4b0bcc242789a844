package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// printable escapes whatever in text could act on a terminal or break a line
// of output: control characters, direction overrides and bytes that are not UTF-8.
func printable(text string) string {
	acts := func(r rune) bool {
		return r < ' ' || r >= 0x7f && (r == utf8.RuneError || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	plain := 0
	for plain < len(text) && text[plain]-' ' < 0x7f-' ' {
		plain++
	}
	if !strings.ContainsFunc(text[plain:], acts) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if acts(r) {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// printLines writes lines to standard output.
func printLines(lines ...string) error {
	_, err := os.Stdout.WriteString(strings.Join(lines, "\n") + "\n")
	return err
}

// printJSON writes value to standard output as one line.
func printJSON[T any](value T) error { return json.NewEncoder(os.Stdout).Encode(value) }

// buffered calls write with a buffered standard output.
func buffered(write func(out *bufio.Writer) error) error {
	const size = 16 << 10
	out := bufio.NewWriterSize(os.Stdout, size)
	err := write(out)
	return cmp.Or(out.Flush(), err)
}

// plural returns "1 document" or "2 documents".
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

const (
	meterStride   = 256 // documents between looks at the clock
	meterDelay    = time.Second
	meterInterval = 200 * time.Millisecond
)

// A meter shows on a terminal's standard error how many documents have been
// read, once the work has taken a while.
type meter struct {
	count  int
	next   time.Time
	shown  bool
	hidden bool // it is never shown
}

func (m *meter) tick() {
	m.count++
	switch {
	case m.count == meterStride:
		m.next = time.Now().Add(meterDelay)
	case m.count%meterStride == 0 && time.Now().After(m.next):
		m.next = time.Now().Add(meterInterval)
		m.show(plural(m.count, "document") + " read")
	}
}

func (m *meter) show(text string) {
	if !m.hidden && term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprint(os.Stderr, text, "\r")
		m.shown = true
	}
}

func (m *meter) clear() {
	if m.shown {
		fmt.Fprint(os.Stderr, "\x1b[K")
		m.shown = false
	}
}
