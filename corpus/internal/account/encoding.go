package account

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A journal's bytes are the magic; the Preamble and the numbers of entries and of
// keys; the entries; each key with the index of its entry and its side; and an XXH64 of
// all that. Fields are whole and little-endian; appendTo gives an entry's order.
const magic = "chaff journal 1\n"

const entrySize, linkSize, sumSize = 58, 13, 8

var order = binary.LittleEndian

type head struct {
	Preamble
	Entries, Links uint32
}

// Encode returns the journal's bytes.
func (j *Journal) Encode() []byte {
	b, _ := binary.Append([]byte(magic), order, head{j.Preamble, uint32(len(j.entries)), uint32(len(j.links))}) // its size is fixed
	b = slices.Grow(b, entrySize*len(j.entries)+linkSize*len(j.links)+sumSize)
	for i, e := range j.entries {
		b, e.index = e.appendTo(b), uint32(i)
	}
	for _, l := range j.links {
		b = append(order.AppendUint32(order.AppendUint64(b, uint64(l.key)), l.entry.index), byte(l.side))
	}
	return order.AppendUint64(b, xxhash.Sum64(b))
}

// appendTo and decodeEntry spare each entry the reflection of binary.Append and binary.Decode.
func (e *Entry) appendTo(b []byte) []byte {
	b = order.AppendUint64(append(b, e.Identity[:]...), e.Delivery)
	b = append(b, byte(e.Side), byteOf(e.Moved), byteOf(e.Shelved))
	b = order.AppendUint64(order.AppendUint64(order.AppendUint64(b, uint64(e.Filing)), uint64(e.Arrived)), uint64(e.Gone))
	b = order.AppendUint16(append(b, byte(e.Said), byteOf(e.Acted)), uint16(e.Tenths))
	return append(b, byteOf(e.Considered), byteOf(e.Declined), byteOf(e.Suspected))
}

func decodeEntry(b []byte) Entry {
	return Entry{
		Copy: Copy{[16]byte(b), order.Uint64(b[16:])},
		Side: Side(b[24]), Moved: b[25] != 0, Shelved: b[26] != 0,
		Filing: Key(order.Uint64(b[27:])), Arrived: int64(order.Uint64(b[35:])), Gone: int64(order.Uint64(b[43:])),
		Said: Verdict(b[51]), Acted: b[52] != 0, Tenths: int16(order.Uint16(b[53:])),
		Considered: b[55] != 0, Declined: b[56] != 0, Suspected: b[57] != 0,
	}
}

func byteOf(set bool) byte {
	if set {
		return 1
	}
	return 0
}

var errJournal = errors.New("it is damaged, or from another release")

// DecodeJournal returns the journal in b. That is empty if b is, and after an error.
func DecodeJournal(b []byte) (*Journal, error) {
	if len(b) == 0 {
		return new(Journal), nil
	}
	end := len(b) - sumSize
	if end < len(magic) || string(b[:len(magic)]) != magic || xxhash.Sum64(b[:end]) != order.Uint64(b[end:]) {
		return new(Journal), errJournal
	}
	var h head
	n, err := binary.Decode(b[len(magic):end], order, &h)
	b = b[len(magic)+n : end]
	if err != nil || entrySize*int64(h.Entries)+linkSize*int64(h.Links) != int64(len(b)) {
		return new(Journal), errJournal
	}

	entries := make([]Entry, h.Entries)
	j := &Journal{Preamble: h.Preamble, entries: make([]*Entry, h.Entries), last: make([]link, 0, h.Links)}
	for i := range entries {
		entries[i], j.entries[i], b = decodeEntry(b), &entries[i], b[entrySize:]
		if entries[i].Side > Sending || entries[i].Said > Spam {
			return new(Journal), errJournal
		}
	}
	for ; len(b) > 0; b = b[linkSize:] {
		key, index := Key(order.Uint64(b)), order.Uint32(b[8:])
		if index >= h.Entries {
			return new(Journal), errJournal
		}
		j.last = append(j.last, link{key, &entries[index], Side(b[12])})
	}
	return j, nil
}
