// Package rows reads labelled texts from tables as people save them: delimited
// text with or without quoting and a header, JSON Lines, and fastText's lines.
//
// The layout is worked out once, from the table's start. Where that leaves
// doubt, or a later row does not fit, the table is refused with the reason.
package rows

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/chaff/chaff/corpus/internal/chunk"
)

// maxRowSize is the most bytes in a row.
const maxRowSize = 16 << 20

// The start of a table, from which its layout is worked out.
const (
	sampleSize = 256 << 10
	sampleRows = 200
	titleRows  = 20 // the most that may stand above the header

	nulProbeSize, minNULs = 64, 4 // so many NULs in so many bytes show UTF-16
)

// Options say what is wanted of a table.
type Options struct {
	NeedLabel   bool // a table with no label column is refused
	LabelColumn string
	TextColumns []string
	KeepCells   bool // rows have their Cells
}

// Columns are those of a table, and the ones among them that were chosen.
type Columns struct {
	Names []string // "column 3" for one that has no name
	Label int      // an index of Names, or -1 if there is no label
	Text  []int    // in the order in which they are joined
}

// A Row is one row that is not empty. Its bytes are never written again.
type Row struct {
	Line        int // where it starts, from 1
	Label, Text []byte
	Outside     bool // it is a title or the like, and has no label or text

	Columns *Columns // shared by a table's rows; nil if it has none
	Cells   []string // one for each column, if they were asked for
}

// Read calls use with each row of a table, and stops at the first error.
func Read(in *chunk.Reader, opts Options, use func(Row) error) error {
	s := &scanner{in: withLineFeeds(in)}
	err := readTable(s, opts, use)
	return cmp.Or(s.err, err) // the stream's error may have caused the other
}

func readTable(s *scanner, opts Options, use func(Row) error) error {
	sample := s.sample()
	if bytes.Count(sample[:min(len(sample), nulProbeSize)], []byte{0}) >= minNULs {
		return errors.New("holds NUL bytes, so it is no text table; if it is in UTF-16, give Options.Encoding utf-16le or utf-16be")
	}
	n := 0
	for line := range bytes.Lines(sample) {
		line = bytes.TrimSpace(line)
		switch {
		case len(line) == 0:
			continue
		case isObject(line):
			return readJSON(s, sample, opts, use)
		case bytes.HasPrefix(line, []byte(fastTextPrefix)):
			return readFastText(s, opts, use)
		case n == 0 && isJSONDocument(line):
			return errors.New("is JSON, but not with one object on each line; jq -c '.[]' converts an array, and jq -c '.' a series of objects")
		}
		// A title may come first, but a cell may hold lines of any kind.
		n++
		if n == titleRows || bytes.ContainsAny(line, "\"\t") {
			break
		}
	}
	return readDelimited(s, sample, opts, use)
}

// HasHeader reports whether a text starts like a delimited table of several
// columns and rows, with a usual name for its text.
func HasHeader(text []byte) bool {
	sample := text[:min(len(text), sampleSize)]
	l, err := findLayout(sample, Options{})
	return err == nil && len(l.header) > 1 && try(sample, l.separator, l.literal).usualWidth(1) == l.width
}

// Lines is Read for a file in which each line that is not blank is a row's text.
func Lines(in *chunk.Reader, _ Options, use func(Row) error) error {
	s := scanner{in: withLineFeeds(in)}
	for s.scan() {
		if err := use(Row{Line: s.line, Text: s.text}); err != nil {
			return err
		}
	}
	return s.err
}

// A scanner steps through the lines of a stream.
type scanner struct {
	in   *chunk.Reader
	line int    // number of the last line taken
	text []byte // the line that scan found, without the space around it
	err  error
}

// sample returns the whole lines at the start of the stream.
func (s *scanner) sample() []byte {
	b := s.in.Peek(sampleSize)
	if len(b) < sampleSize {
		return b
	}
	return s.in.Peek(len(b) + len(s.in.PeekLine(len(b), maxRowSize)))
}

// peek returns the line at an offset from the current row's start. It returns
// nothing at the end of the stream, or after an error.
func (s *scanner) peek(offset int) []byte {
	if s.err != nil {
		return nil
	}
	line := s.in.PeekLine(offset, maxRowSize)
	if offset+len(line) > maxRowSize {
		s.err = fmt.Errorf("line %d: the row is longer than the limit of %d MiB; look for a quote that is never closed, or keep texts this long as files in class folders", s.line+1, maxRowSize>>20)
	} else if !bytes.HasSuffix(line, []byte("\n")) {
		s.err = s.in.Err()
	}
	if s.err != nil {
		return nil
	}
	return line
}

// take moves past size bytes, which are that many lines.
func (s *scanner) take(size, lines int) []byte {
	s.line += lines
	return s.in.Take(size)
}

// scan takes the next line that is not blank, and reports whether there is one.
func (s *scanner) scan() bool {
	for line := s.peek(0); len(line) > 0; line = s.peek(0) {
		s.text = trim(s.take(len(line), 1))
		if len(s.text) > 0 {
			return true
		}
	}
	return false
}

// trim cuts off the space around b, and the byte-order mark that is left where
// files were joined. Appending to the result cannot touch its neighbours.
func trim(b []byte) []byte {
	b = bytes.TrimSpace(bytes.TrimPrefix(b, []byte("\ufeff")))
	return b[:len(b):len(b)]
}

// isFence reports whether a line is what closes a table copied from Markdown.
func isFence(line []byte) bool { return string(line) == "```" }

// withLineFeeds returns in, converted if its lines end in a carriage return
// alone, as spreadsheets on a Mac may write them.
func withLineFeeds(in *chunk.Reader) *chunk.Reader {
	first := bytes.TrimRight(in.PeekLine(0, sampleSize), "\r\n")
	if bytes.IndexByte(first, '\r') < 0 {
		return in
	}
	sample := in.Peek(sampleSize)
	if bytes.Count(sample, []byte("\r"))-bytes.Count(sample, []byte("\r\n")) < bytes.Count(sample, []byte("\n")) && !feedsAreQuoted(sample) {
		return in
	}
	return chunk.NewReader(returnsAsLineFeeds{in}, 0)
}

// feedsAreQuoted reports whether line feeds occur only inside quoted cells, or
// at the very end.
func feedsAreQuoted(sample []byte) bool {
	quoted := false
	for part := range bytes.SplitSeq(bytes.TrimRight(sample, "\r\n"), []byte(`"`)) {
		if !quoted && bytes.IndexByte(part, '\n') >= 0 {
			return false
		}
		quoted = !quoted
	}
	return true
}

type returnsAsLineFeeds struct{ io.Reader }

func (r returnsAsLineFeeds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
