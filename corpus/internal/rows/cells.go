package rows

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
)

// A splitter cuts delimited text into records. A line with no quoted cell is
// cut in place; any other goes through encoding/csv.
type splitter struct {
	*scanner
	separator byte
	literal   bool // quotes are ordinary characters

	start int      // line on which the record starts
	cells [][]byte // the next record reuses the list, but not the bytes

	// How many records had quotes that follow CSV's rules, and how many not.
	wellQuoted, badlyQuoted int

	feed   feeder
	buffer *bufio.Reader
	parser *csv.Reader
}

// next finds the next record that is not empty, and reports whether there is one.
func (s *splitter) next() bool {
	for line := s.peek(0); len(line) > 0; line = s.peek(0) {
		s.start, s.cells = s.line+1, s.cells[:0]
		if s.literal || bytes.IndexByte(line, '"') < 0 || !s.parse(line) {
			for c := range bytes.SplitSeq(s.take(len(line), 1), []byte{s.separator}) {
				s.cells = append(s.cells, c)
			}
		}
		if s.err == nil && filled(s.cells) > 0 {
			return true
		}
	}
	return false
}

// parse takes a record that starts with line, if its quotes are CSV's. Between
// tabs, quotes that are not are part of the text, since many programs never
// quote there.
func (s *splitter) parse(line []byte) bool {
	record, err := s.record(false, false)
	if errors.Is(err, csv.ErrQuote) {
		record, err = s.record(false, true)
	}
	if s.separator == '\t' && (err != nil || s.spansRows(line, len(record))) {
		s.badlyQuoted++
		return false
	}
	if errors.Is(err, csv.ErrBareQuote) { // as in: 5" disk
		lines := s.feed.lines
		if record, err = s.record(true, true); s.feed.lines > lines {
			err = csv.ErrQuote
		}
	}
	if err != nil {
		if s.err == nil {
			s.err = fmt.Errorf(`line %d: a quoted cell is not closed where it should be; write a quote inside one as "", or read whole lines with Options.Lines`, s.start)
		}
		return false
	}
	s.wellQuoted++
	s.take(s.feed.size, s.feed.lines)
	for _, c := range record {
		s.cells = append(s.cells, []byte(c))
	}
	return true
}

// record parses the record at the start of the window, and takes nothing.
func (s *splitter) record(lazy, unpad bool) ([]string, error) {
	s.feed = feeder{scanner: s.scanner, unpad: unpad}
	if s.parser == nil {
		s.buffer = bufio.NewReader(&s.feed)
		s.parser = csv.NewReader(s.buffer)
		s.parser.Comma, s.parser.FieldsPerRecord, s.parser.ReuseRecord = rune(s.separator), -1, true
		s.parser.TrimLeadingSpace = s.separator != '\t'
	}
	s.buffer.Reset(&s.feed)
	s.parser.LazyQuotes = lazy
	return s.parser.Read()
}

// spansRows reports whether what was parsed as one record is several whole
// rows, of which one happens to start with a quote and a later to end with one.
func (s *splitter) spansRows(first []byte, width int) bool {
	if s.feed.lines == 1 || width == 1 {
		return false
	}
	rows := 0
	for line := range bytes.Lines(s.in.Peek(s.feed.size)) {
		if len(trim(line)) == 0 {
			continue
		}
		rows++
		if bytes.Count(line, []byte("\t")) < width-1 || line[0] == '\t' && first[0] != '\t' {
			return false
		}
	}
	return rows > 1
}

// A feeder hands lines to the CSV parser only as it asks for them, and leaves
// them in the window, so that a record that fails can be read another way.
type feeder struct {
	scanner     *scanner
	unpad       bool   // drop spaces after a quote that ends a line
	size, lines int    // what has been handed over
	rest        []byte // of the current line
}

func (f *feeder) Read(p []byte) (int, error) {
	if len(f.rest) == 0 {
		line := f.scanner.peek(f.size)
		if len(line) == 0 {
			return 0, io.EOF
		}
		f.size, f.lines = f.size+len(line), f.lines+1
		f.rest = bytes.TrimPrefix(line, []byte("\ufeff"))
		if f.unpad {
			f.rest = withoutPadding(f.rest)
		}
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

func withoutPadding(line []byte) []byte {
	content := bytes.TrimRight(line, "\r\n")
	if bare := bytes.TrimRight(content, " "); len(bare) < len(content) && bytes.HasSuffix(bare, []byte(`"`)) {
		return append(bare[:len(bare):len(bare)], '\n')
	}
	return line
}

// filled returns the number of cells up to the last that is not blank.
func filled(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(trim(cells[n-1])) == 0 {
		n--
	}
	return n
}
