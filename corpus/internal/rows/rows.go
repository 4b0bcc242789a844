// Package rows reads labelled texts from tables as people save them: delimited
// text with or without quoting and a header, JSON, fastText's lines and
// .xlsx workbooks.
//
// The layout is worked out once, from a sample at the table's start. Where that
// leaves doubt, or a later row does not fit, the table is refused with the
// reason. Every line but the header and blank ones reaches the caller.
package rows

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/chaff/chaff/corpus/internal/chunk"
)

const (
	maxRowSize = 16 << 20
	sampleSize = 256 << 10
	sampleRows = 1000 // enough for each of a hundred labels to recur
	maxColumns = 1000 // in JSON and workbooks, where an empty one takes no room
	titleRows  = 20   // the most that may stand above the header

	nulProbeSize, minNULs = 64, 4 // so many NULs in so many bytes show UTF-16
)

// Options say what is wanted of a table. Package corpus describes them.
type Options struct {
	NeedLabel                   bool // a table with no label column is refused
	LabelColumn, Delimiter      string
	TextColumns, ModelColumns   []string
	Header, NoHeader, KeepCells bool
}

// A Row is one row that is not empty. Its bytes are never written again.
type Row struct {
	Line        int // where it starts, from 1
	Label, Text []byte
	Outside     bool     // it is a title or the like, and has no label or text
	Columns     *Columns // shared by a table's rows; nil if it has none
	Cells       []string // one for each column, if they were asked for
}

// Read calls use with each row of a table, and stops at the first error.
func Read(in *chunk.Reader, opts Options, use func(Row) error) error {
	if opts.Header && opts.NoHeader {
		return errors.New("give Options.Header or Options.NoHeader, not both")
	}
	if IsZip(in.Peek(nulProbeSize)) {
		return readWorkbook(in, opts, use)
	}
	s := newScanner(in)
	head := s.head()
	if bytes.Count(head[:min(len(head), nulProbeSize)], []byte{0}) >= minNULs {
		return errors.New("holds NUL bytes, so it is no text table; if it is in UTF-16, give Options.Encoding utf-16le or utf-16be")
	}
	title, rest := cutTitle(head)
	var err error
	switch {
	case opts.Delimiter == "" && opensJSON(rest):
		err = readJSON(s, title+1, rest[0] == '[', opts, use)
	case opts.Delimiter == "" && bytes.HasPrefix(rest, []byte(fastTextPrefix)):
		err = readFastText(s, title+1, opts, use)
	default:
		err = readDelimited(s, opts, use)
	}
	return cmp.Or(s.err, err) // the stream's error may have caused the other
}

// cutTitle passes over the lines that could be a title above JSON or fastText.
// One with a quote or a tab is none, and its cell may hold lines of any kind.
func cutTitle(head []byte) (lines int, rest []byte) {
	for ; lines < titleRows; lines++ {
		line, after, _ := bytes.Cut(head, []byte("\n"))
		line = trim(line)
		if bytes.ContainsAny(line, "\"\t") || bytes.HasPrefix(line, []byte(fastTextPrefix)) || len(line) > 0 && opensJSON(trim(head)) {
			break
		}
		head = after
	}
	return lines, trim(head)
}

// Lines is Read for a file in which each line that is not blank is a row's text.
func Lines(in *chunk.Reader, _ Options, use func(Row) error) error {
	if IsZip(in.Peek(nulProbeSize)) {
		return errors.New("is a zip archive or a workbook, which has no lines; drop Options.Lines, and choose a column with Options.TextColumns")
	}
	s := newScanner(in)
	return s.each(0, func() (Row, error) { return Row{Line: s.line, Text: s.text}, nil }, use)
}
