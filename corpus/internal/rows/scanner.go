package rows

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/chaff/chaff/corpus/internal/chunk"
)

// fence is the line that closes a table copied from Markdown.
const fence = "```"

// A scanner steps through the lines of a stream.
type scanner struct {
	in   *chunk.Reader
	line int    // number of the last line taken
	text []byte // the line that scan found, without the space around it
	err  error
}

// newScanner ends lines as the first one ends: in a line feed or, as
// spreadsheets on a Mac may write them, in a carriage return alone.
func newScanner(in *chunk.Reader) *scanner {
	first, _, found := bytes.Cut(bytes.TrimRight(in.PeekLine(0, sampleSize), "\r\n"), []byte("\r"))
	if found && bytes.Count(first, []byte(`"`))%2 == 0 {
		in = chunk.NewReader(returnsAsLineFeeds{in}, 0)
	}
	return &scanner{in: in}
}

func scannerOf(text []byte) *scanner {
	return &scanner{in: chunk.NewReader(bytes.NewReader(text), int64(len(text)))}
}

// head returns the whole lines from which the sample is taken.
func (s *scanner) head() []byte {
	size := len(s.in.Peek(sampleSize))
	return s.in.Peek(size + len(s.in.PeekLine(size, maxRowSize)))
}

// peek returns the line at an offset from the current row's start. It returns
// nothing at the end of the stream, or after an error.
func (s *scanner) peek(offset int) []byte {
	line := s.in.PeekLine(offset, maxRowSize)
	if offset+len(line) > maxRowSize {
		s.err = fmt.Errorf("line %d: the row is longer than the limit of %d MiB; look for a quote that is never closed, or keep texts this long as files in class folders", s.line+1, maxRowSize>>20)
	} else if s.err == nil && !bytes.HasSuffix(line, []byte("\n")) {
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

// each uses the row that parse makes of each line. Lines above start, if that
// is not 0, are a title.
func (s *scanner) each(start int, parse func() (Row, error), use func(Row) error) (err error) {
	for err == nil && s.scan() {
		row := Row{Line: s.line, Outside: true}
		if start == 0 || s.line >= start && string(s.text) != fence {
			row, err = parse()
		}
		if err == nil {
			err = use(row)
		}
	}
	return cmp.Or(s.err, err)
}

// trim cuts off the space around b, and the byte-order mark that is left where
// files were joined. Appending to the result cannot touch its neighbours.
func trim(b []byte) []byte {
	b = bytes.TrimSpace(bytes.TrimPrefix(b, []byte("\ufeff")))
	return b[:len(b):len(b)]
}

type returnsAsLineFeeds struct{ io.Reader }

func (r returnsAsLineFeeds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}
