package models

import (
	"bytes"
	"io"
	"math"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/internal/stored"
	"github.com/chaff/chaff/internal/testkit"
)

// reseal builds a file with right checksums around contents of any kind, so
// that the fuzzer reaches the code behind them.
func reseal(head, table, documents, payload []byte) []byte {
	var h header
	c := newDecoder(head)
	h.signature(c)
	h.contents(c) // an error leaves the rest of the fields empty
	h.tableSize, h.ledgerSize = len(table), len(documents)
	c = newEncoder()
	h.signature(c)
	h.contents(c)
	data := c.passed()
	for i, section := range [][]byte{table, documents} {
		b := sealed.Trust(section)
		data = append(append(data, sectionPrefix(sectionNames[2*i], b.Len())...), section...)
		data = append(append(data, sectionPrefix(sectionNames[2*i+1], len(b.Sums()))...), b.Sums()...)
	}
	return append(data, frame(payload)...)
}

func FuzzDecode(f *testing.F) {
	doc := func(n int) classifier.Document {
		return classifier.Document{Data: []byte("To: x\n\nword " + string(rune('a'+n)))}
	}
	for _, labels := range [][]string{{"ham", "spam"}, {"a", "b", "c"}} {
		m := testkit.Must(classifier.New(classifier.Settings{}))
		for n, label := range labels {
			testkit.Must(m.Learn(label, doc(n)))
		}
		var file bytes.Buffer
		testkit.Check(f, Write(&file, m))
		image := testkit.Must(decode(file.Bytes(), true)).image
		first := image.Ledger.At(0)
		record := testkit.Must(encodeRecord(stamp{}, []stored.Change{{Removed: &first, Added: &first, Extent: image.Summary.Extent}}))
		f.Add(file.Bytes()[:bytes.Index(file.Bytes(), []byte("\xa5table\xc6"))], image.Table.Data.All(), image.Ledger.Data.All(), record[prefixSize:])
	}
	f.Fuzz(func(t *testing.T, head, table, documents, payload []byte) {
		for _, data := range [][]byte{head, reseal(head, table, documents, payload)} {
			m, err := Decode(data)
			if err != nil {
				continue
			}
			if e, err := m.Explain(doc(0)); err == nil && (math.IsNaN(e.LogOdds()) || math.IsInf(e.LogOdds(), 0)) {
				t.Errorf("the log odds are %v", e.LogOdds())
			}
			// These may fail, but must not panic.
			_ = m.Check()
			_ = Write(io.Discard, m)
			_, _ = m.Learn("spam", doc(0))
			_, _ = m.Forget(doc(1))
		}
	})
}
