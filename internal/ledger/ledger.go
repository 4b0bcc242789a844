package ledger

import (
	"encoding/binary"
	"sort"

	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/tokenize"
)

// A Ledger is a list of records in order of identity, read in place.
//
// Its bytes are an index and then the records. The index has for each record
// the first four bytes of its identity, and the little-endian 32-bit offset of
// its end. Its methods report damage as package sealed does.
type Ledger struct {
	Data    sealed.Bytes
	Records int
}

const indexEntrySize = 8

// Build returns the ledger of n records, whose sizes add up to size. It asks
// for each in turn, and does not keep them.
func Build(n, size int, record func(i int) *Record) Ledger {
	data := make([]byte, indexEntrySize*n, max(size, indexEntrySize*n))
	for i := range n {
		r := record(i)
		data = r.Append(data)
		copy(data[indexEntrySize*i:], r.Identity[:4])
		binary.LittleEndian.PutUint32(data[indexEntrySize*i+4:], uint32(len(data)))
	}
	return Ledger{sealed.Trust(data), n}
}

func (l *Ledger) entry(i int) (prefix uint32, end int) {
	b := l.Data.Slice(indexEntrySize*i, indexEntrySize*(i+1))
	return binary.BigEndian.Uint32(b), int(binary.LittleEndian.Uint32(b[4:]))
}

// At returns the i-th record.
func (l *Ledger) At(i int) Record {
	start := indexEntrySize * l.Records
	if i > 0 {
		_, start = l.entry(i - 1)
	}
	_, end := l.entry(i)
	return Decode(l.Data.Slice(start, end))
}

// Find returns the record with the given identity.
func (l *Ledger) Find(id tokenize.Identity) (Record, bool) {
	want := binary.BigEndian.Uint32(id[:])
	i := sort.Search(l.Records, func(i int) bool {
		prefix, _ := l.entry(i)
		return prefix >= want
	})
	for ; i < l.Records; i++ {
		if prefix, _ := l.entry(i); prefix != want {
			break
		}
		if r := l.At(i); r.Identity == id {
			return r, true
		}
	}
	return Record{}, false
}
