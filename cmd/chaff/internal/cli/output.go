package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chaff/chaff/eval"
)

// printable escapes whatever in text could act on a terminal or break a line
// of output: control characters, direction overrides and bytes that are not UTF-8.
func printable(text string) string {
	acts := func(r rune) bool {
		return r < ' ' || r >= 0x7f && (r == utf8.RuneError || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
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

// asUTF8 takes each byte that is not UTF-8 as Latin-1, as the tokenizer does.
func asUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if size == 1 {
			r = rune(text[0])
		}
		b.WriteRune(r)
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
func printJSON[T infoJSON | eval.Metrics | eval.Review | *eval.Tuning](value T) error {
	return json.NewEncoder(os.Stdout).Encode(value)
}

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

// maxListed is how many places or documents are named before the rest are counted.
const maxListed = 40

// countsText returns "12 ham, 3 spam".
func countsText(counts map[string]int) string {
	if len(counts) == 0 {
		return "no documents"
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if len(parts) == maxListed {
			parts = append(parts, fmt.Sprintf("and %d more classes", len(counts)-maxListed))
			break
		}
		parts = append(parts, fmt.Sprintf("%d %s", counts[name], printable(name)))
	}
	return strings.Join(parts, ", ")
}

func probabilityText(p float64) string { return strconv.FormatFloat(p, 'f', 4, 64) }

// oddsText writes odds of any size, given their log, to three figures.
func oddsText(logOdds float64) string {
	const maxPlain = 6.9 // odds of just under 1,000
	if math.Abs(logOdds) < maxPlain {
		return strconv.FormatFloat(math.Exp(logOdds), 'g', 3, 64)
	}
	exponent := math.Floor(logOdds / math.Ln10)
	return fmt.Sprintf("%.2fe%+.0f", math.Exp(logOdds-exponent*math.Ln10), exponent)
}

// sizeText writes a size to three figures, in a unit in which it rounds to under 1,000.
func sizeText(bytes int64) string {
	switch n := float64(bytes); {
	case n >= 999.5e6:
		return fmt.Sprintf("%.3g GB", n/1e9)
	case n >= 999.5e3:
		return fmt.Sprintf("%.3g MB", n/1e6)
	default:
		return fmt.Sprintf("%.3g kB", n/1e3)
	}
}
