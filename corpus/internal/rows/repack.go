package rows

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
)

// A workbook is read in memory, so it has limits that other tables do not.
const (
	maxWorkbookSize = 128 << 20 // packed, and unpacked
	maxCells        = 8 << 20   // more than that size can hold
)

// repack returns an archive of a workbook's XML that xlsxreader can be trusted
// with. By itself it unpacks without limit, believes counts and indexes, takes
// broken XML for the end of a sheet, and misreads texts that are in several parts.
func repack(in io.Reader) ([]byte, error) {
	errTooLarge := fmt.Errorf("it is larger, unpacked, than the limit of %d MiB", maxWorkbookSize>>20)
	packed, err := io.ReadAll(io.LimitReader(in, maxWorkbookSize+1))
	if err != nil || len(packed) > maxWorkbookSize {
		return nil, cmp.Or(err, errTooLarge)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	left := uint64(maxWorkbookSize)
	for _, f := range archive.File {
		if !strings.HasPrefix(f.Name, "xl/") || !strings.HasSuffix(f.Name, ".xml") && !strings.HasSuffix(f.Name, ".rels") {
			continue
		}
		if f.UncompressedSize64 > left { // archive/zip gives no more than is declared
			return nil, errTooLarge
		}
		left -= f.UncompressedSize64
		if err := repackPart(w, f); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	err = w.Close()
	return out.Bytes(), err
}

func repackPart(w *zip.Writer, f *zip.File) error {
	r, err := f.Open()
	if err != nil {
		return err
	}
	part, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	if part, err = plainXML(part); err != nil {
		return err
	}
	to, err := w.CreateHeader(&zip.FileHeader{Name: f.Name, Method: zip.Store})
	if err == nil {
		_, err = to.Write(part)
	}
	return err
}

// A richText is a text that may be in runs of several fonts. Its other elements,
// such as the phonetic guide of a Japanese text, are no part of it.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

// plainXML checks a part, and rewrites each text in it as one run.
func plainXML(part []byte) ([]byte, error) {
	var plain bytes.Buffer
	decoder := xml.NewDecoder(bytes.NewReader(part))
	shared := false // the cell's value is an index of the shared strings
	inValue := false
	for {
		from := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return plain.Bytes(), nil
		}
		start, _ := token.(xml.StartElement)
		value, _ := token.(xml.CharData)
		count, _ := strconv.Atoi(attribute(start, "count"))
		if start.Name.Local == "c" {
			shared = attribute(start, "t") == "s"
		}
		negative := shared && inValue && bytes.HasPrefix(value, []byte("-"))
		inValue = start.Name.Local == "v"
		switch name := start.Name.Local; {
		case count < 0 || count > maxCells || negative:
			err = errors.New("a count or an index is out of range")
		case name == "si" || name == "is":
			var t richText
			err = decoder.DecodeElement(&t, &start)
			plain.WriteString("<" + name + "><t>" + html.EscapeString(t.Text+strings.Join(t.Runs, "")) + "</t></" + name + ">")
		default:
			plain.Write(part[from:decoder.InputOffset()])
		}
		if err != nil {
			return nil, err
		}
	}
}

// attribute returns the last value of a name, which is the one that xlsxreader takes.
func attribute(element xml.StartElement, name string) (value string) {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			value = a.Value
		}
	}
	return value
}
