package cli

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/sheet"
)

// A sheetHeader is that of the CSV that classify prints: the documents' own
// columns, and then the results.
type sheetHeader struct {
	names []string
	top   int // how many classes are listed
}

// writeOrCheck writes the header before the first document, and refuses a later one
// that has other columns.
func (s *sheetHeader) writeOrCheck(out io.Writer, doc corpus.Document) error {
	names, _ := ownColumns(doc)
	if s.names == nil {
		s.names = names
		_, err := out.Write(csvLine(names, sheet.Results(s.top)))
		return err
	}
	if !slices.Equal(names, s.names) {
		return fmt.Errorf("%s has other columns than what came before it: with --csv, classify it on its own", doc.Source)
	}
	return nil
}

func sheetRow(doc corpus.Document, r classifier.Result, top int) []byte {
	_, cells := ownColumns(doc)
	results := []string{r.Verdict(), probabilityText(r.Probability(r.Label)), r.Label, r.Reason()}
	if top > 1 {
		ranked := r.Top(top)
		for _, c := range ranked[min(1, len(ranked)):] {
			results = append(results, c.Class, probabilityText(c.Probability))
		}
		results = append(results, make([]string, 2*(top-max(1, len(ranked))))...) // for a model with fewer classes
	}
	return csvLine(cells, results)
}

// ownColumns returns what stands for a document in a sheet.
func ownColumns(doc corpus.Document) (names, cells []string) {
	switch {
	case sheet.HasResults(doc.Columns): // which the new ones replace
		for i, name := range doc.Columns {
			if !sheet.IsResult(name) {
				names, cells = append(names, name), append(cells, doc.Cells[i])
			}
		}
		return names, cells
	case doc.Columns != nil:
		return doc.Columns, doc.Cells
	case doc.Row:
		return []string{"text"}, []string{string(doc.Data)}
	}
	return []string{"source"}, []string{printable(doc.Source)}
}

func csvLine(own, results []string) []byte {
	cells := slices.Concat(own, results)
	for i, cell := range cells {
		cells[i] = asUTF8(sheet.Guard(cell))
	}
	var line bytes.Buffer
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // a buffer cannot fail
	return line.Bytes()
}
