package store

import (
	"encoding/binary"
	"sort"

	"github.com/chaff/chaff/internal/machine"
)

// A ledger is the documents section, read in place: an index, the records in
// order of identity, the senders, the notes and the tombstones.
type ledger struct {
	data                                section
	records, senders, notes, tombstones int
}

const indexEntrySize, senderSize = 8, 8

// buildLedger returns the ledger of n records, whose sizes add up to size. It
// asks for each in turn, and does not keep them.
func buildLedger(n, size int, record func(i int) *Record, notes []note, tombstones []uint32) ledger {
	data := machine.Table[byte](max(size, indexEntrySize*n) + noteSize*len(notes) + tombstoneSize*len(tombstones))[:indexEntrySize*n]
	var senders []byte
	for i := range n {
		r := record(i)
		data = r.appendTo(data)
		copy(data[indexEntrySize*i:], r.Identity[:4])
		binary.LittleEndian.PutUint32(data[indexEntrySize*i+4:], uint32(len(data)))
		if r.Presumed {
			senders = binary.LittleEndian.AppendUint64(senders, uint64(i)<<32|uint64(senderKey(senderOf(r.Packed))))
		}
	}
	data = append(data, senders...)
	for _, n := range notes {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	for _, t := range tombstones {
		data = binary.LittleEndian.AppendUint32(data, t)
	}
	return ledger{trusted(data), n, len(senders) / senderSize, len(notes), len(tombstones)}
}

// Prefix returns the start of an identity, as a number that keeps their order.
func Prefix(id Identity) uint32 { return binary.BigEndian.Uint32(id[:]) }

func (l *ledger) entry(i int) (prefix uint32, end int) {
	b := l.data.Slice(indexEntrySize*i, indexEntrySize*(i+1))
	return binary.BigEndian.Uint32(b), int(binary.LittleEndian.Uint32(b[4:]))
}

func senderKey(sender Feature) uint32 { return uint32(sender >> (FeatureBits - 32)) }

// sender returns the key of the sender of the i-th presumed record, and that record's index.
func (l *ledger) sender(i int) (key uint32, index int) {
	at := l.data.Len() - tombstoneSize*l.tombstones - noteSize*l.notes - senderSize*(l.senders-i)
	b := l.data.Slice(at, at+senderSize)
	return binary.LittleEndian.Uint32(b), int(binary.LittleEndian.Uint32(b[4:]))
}

// bounds returns where the i-th record lies.
func (l *ledger) bounds(i int) (start, end int) {
	start = indexEntrySize * l.records
	if i > 0 {
		_, start = l.entry(i - 1)
	}
	_, end = l.entry(i)
	return start, end
}

// at returns the i-th record.
func (l *ledger) at(i int) Record { return decodeRecord(l.data.Slice(l.bounds(i)), true) }

// find returns the first record that has the prefix and matches, or nil. Unless it is
// wanted whole, only its start is read, which is far less to verify.
func (l *ledger) find(want uint32, whole bool, matches func(*Record) bool) *Record {
	i := sort.Search(l.records, func(i int) bool {
		prefix, _ := l.entry(i)
		return prefix >= want
	})
	for ; i < l.records; i++ {
		if prefix, _ := l.entry(i); prefix != want {
			break
		}
		start, end := l.bounds(i)
		if !whole {
			end = min(end, start+maxStart)
		}
		if r := decodeRecord(l.data.Slice(start, end), whole); matches(&r) {
			return &r
		}
	}
	return nil
}
