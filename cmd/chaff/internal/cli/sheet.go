package cli

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

// A sheet is the CSV that classify prints: the documents' own columns, and
// then the results. None of those has a usual name for labels, so that learning
// from a sheet never takes the model's guesses for the truth unasked.
type sheet struct{ names []string }

// admit writes the header before the first document, and refuses a later one
// that has other columns.
func (s *sheet) admit(out io.Writer, doc corpus.Document) error {
	names, _ := ownColumns(doc)
	if s.names == nil {
		s.names = names
		_, err := out.Write(csvLine(names, "verdict", "probability", "likeliest", "reason"))
		return err
	}
	if !slices.Equal(names, s.names) {
		return fmt.Errorf("%s has other columns than what came before it: with --csv, classify it on its own", doc.Source)
	}
	return nil
}

func sheetRow(doc corpus.Document, r classifier.Result) []byte {
	_, cells := ownColumns(doc)
	probability := strconv.FormatFloat(r.Probability(r.Label), 'f', 4, 64)
	return csvLine(cells, r.Verdict(), probability, r.Label, r.Reason())
}

// ownColumns returns what stands for a document in a sheet.
func ownColumns(doc corpus.Document) (names, cells []string) {
	switch {
	case doc.Columns != nil:
		return doc.Columns, doc.Cells
	case doc.Row:
		return []string{"text"}, []string{string(doc.Data)}
	}
	return []string{"source"}, []string{printable(doc.Source)}
}

func csvLine(own []string, results ...string) []byte {
	cells := slices.Concat(own, results)
	for i, cell := range cells {
		cells[i] = inert(cell)
	}
	var line bytes.Buffer
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // a buffer cannot fail
	return line.Bytes()
}

// inert keeps a cell text: a spreadsheet would run one that starts like a
// formula, and a terminal would obey an escape.
func inert(cell string) string {
	cell = strings.ReplaceAll(cell, "\x1b", `\x1b`)
	start := strings.TrimLeft(cell, " \t\r\n")
	if start == "" || !strings.Contains("=+-@", start[:1]) || strings.Trim(start[1:], "0123456789., ") == "" && start[0] != '=' {
		return cell
	}
	return "'" + cell
}
