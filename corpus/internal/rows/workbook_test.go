package rows

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

// workbook packs shared strings, and the rows of each sheet.
func workbook(shared string, sheets ...string) io.Reader {
	parts := map[string]string{"xl/sharedStrings.xml": shared, "xl/styles.xml": "<styleSheet/>"}
	var names, targets string
	for i, rows := range sheets {
		names += fmt.Sprintf(`<sheet name="S%d" r:id="r%[1]d"/>`, i)
		targets += fmt.Sprintf(`<Relationship Id="r%d" Target="s%[1]d.xml"/>`, i)
		parts[fmt.Sprintf("xl/s%d.xml", i)] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
	}
	parts["xl/workbook.xml"] = `<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets>` + names + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + targets + "</Relationships>"
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, part := range parts {
		testkit.Must(io.WriteString(testkit.Must(w.Create(name)), part))
	}
	testkit.Must(0, w.Close())
	return &file
}

// sheetRow has texts from column A on. An empty one has no cell.
func sheetRow(n int, texts ...string) string {
	row := fmt.Sprintf(`<row r="%d">`, n)
	for i, text := range texts {
		if text != "" {
			row += fmt.Sprintf(`<c r="%c%d" t="inlineStr"><is><t>%s</t></is></c>`, 'A'+i, n, text)
		}
	}
	return row + "</row>"
}

const noStrings = "<sst/>"

func TestWorkbookGivesItsTable(t *testing.T) {
	shared := `<sst count="2"><si><t>東京</t><rPh><t>トウキョウ</t></rPh></si><si><r><t>a &amp; </t></r><r><t>b</t></r></si></sst>`
	notes := sheetRow(1, "Read me") + sheetRow(2, "first")
	table := sheetRow(1, "Tickets") + sheetRow(3, "", "Label", "Text") +
		`<row r="4"><c r="B4" t="b"><v>1</v></c><c r="C4" t="s"><v>0</v></c></row>` +
		`<row r="5"><c r="B5"><v>-1</v></c><c r="C5" t="s"><v>1</v></c></row>` +
		`<row r="6"><c r="C6" t="inlineStr"><is><r><t>c </t></r><r><t>d</t></r></is></c></row>` +
		sheetRow(8, "", "ham")
	got, err := read(workbook(shared, notes, table), Options{NeedLabel: true})
	if want := []string{"TRUE=東京", "-1=a & b", "=c d", "ham="}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestWorkbookRefusalsNameTheCause(t *testing.T) {
	table := sheetRow(1, "label", "text") + sheetRow(2, "ham", "a")
	for want, file := range map[string]io.Reader{
		`the sheets "S0" and "S1"`: workbook(noStrings, table, table),
		"no sheets":                workbook(noStrings),
		"limit of 128 MiB":         workbook(strings.Repeat(" ", maxWorkbookSize+1), table),
		"8388608 cells":            workbook(noStrings, strings.Repeat(`<row r="1"><c r="ALL1"><v>1</v></c></row>`, 9000)),
		"first 1000 columns":       workbook(noStrings, `<row r="1"><c r="XFD1"><v>1</v></c></row>`),
		"a count":                  workbook(`<sst count="99999999999"/>`, table),
		"an index":                 workbook(noStrings, `<row r="1"><c r="A1" t="s"><v>-1</v></c></row>`),
		"syntax error":             workbook(noStrings, table+"<"+sheetRow(3, "spam", "b")),
		"save the sheet as CSV":    strings.NewReader("PK\x03\x04"),
	} {
		if _, err := read(file, Options{NeedLabel: true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}
