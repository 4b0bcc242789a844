package models_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

// seal builds a file as the format's description says, with right checksums
// around contents of any kind, so that the fuzzer reaches the code behind them.
func seal(head, table, documents, payload []byte) []byte {
	return slices.Concat(imageOf(head, table, documents), recordOf(xxhash.Sum64(payload), payload))
}

func bin(b []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0xc6}, uint32(len(b))), b...)
}

func imageOf(head, table, documents []byte) []byte {
	data := slices.Concat(head, []byte("\xa8checksum\xcf"), binary.BigEndian.AppendUint64(nil, xxhash.Sum64(head)))
	for i, section := range [][]byte{table, documents} {
		var sums []byte
		for block := range slices.Chunk(section, 256) {
			sums = binary.LittleEndian.AppendUint32(sums, uint32(xxhash.Sum64(block)))
		}
		keys := [][2]string{{"\xa5table", "\xaftable_checksums"}, {"\xa9documents", "\xb2document_checksums"}}[i]
		data = slices.Concat(data, []byte(keys[0]), bin(section), []byte(keys[1]), bin(sums))
	}
	return data
}

func recordOf(sum uint64, payload []byte) []byte {
	record := append(binary.BigEndian.AppendUint64([]byte{0xcf}, sum), bin(payload)...)
	return slices.Concat(binary.BigEndian.AppendUint32([]byte{0x93, 0xce}, uint32(xxhash.Sum64(record[:14]))), record)
}

func FuzzDecode(f *testing.F) {
	doc := func(n int) classifier.Document {
		return classifier.Document{Data: []byte("To: x\n\nword " + string(rune('a'+n)))}
	}
	var sound []byte // an image, for the others to follow as checkpoints
	for _, labels := range [][]string{{"ham", "spam"}, {"ham", "spam", "news"}} {
		file, path := trainedFile(f, 0)
		for n := range 3 * len(labels) {
			testkit.Must(file.Learn(labels[n%len(labels)], doc(n)))
		}
		testkit.Check(f, file.Update(trainRange(0, 2)))
		testkit.Must(file.Learn(classes[0], document(0))) // which goes in the log
		data := testkit.Must(os.ReadFile(path))
		var image struct {
			Table     []byte `msgpack:"table"`
			Documents []byte `msgpack:"documents"`
		}
		var record struct {
			Check, Sum uint64
			Payload    []byte
		}
		decoder := msgpack.NewDecoder(bytes.NewReader(data))
		testkit.Check(f, decoder.Decode(&image))
		testkit.Check(f, decoder.Decode(&record))
		head := data[:bytes.Index(data, []byte("\xa8checksum"))]
		if !bytes.Equal(seal(head, image.Table, image.Documents, record.Payload), data) {
			f.Fatal("the file is not as its format is described")
		}
		sound = imageOf(head, image.Table, image.Documents)
		f.Add(head, image.Table, image.Documents, record.Payload)
	}
	f.Fuzz(func(t *testing.T, head, table, documents, payload []byte) {
		checkpointed := slices.Concat(sound, recordOf(0, imageOf(head, table, documents)), recordOf(xxhash.Sum64(payload), payload))
		for _, data := range [][]byte{head, seal(head, table, documents, payload), checkpointed} {
			m, err := models.Decode(data)
			if err != nil {
				continue
			}
			if e, err := m.Explain(doc(0)); err == nil && (math.IsNaN(e.LogOdds()) || math.IsInf(e.LogOdds(), 0)) {
				t.Errorf("the log odds are %v", e.LogOdds())
			}
			// These may fail, but must not panic.
			_ = m.Check()
			_ = models.Write(io.Discard, m)
			_, _ = m.Learn("spam", doc(0))
			_, _ = m.Forget(doc(1))
		}
	})
}
