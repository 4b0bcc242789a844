package store

import (
	"encoding/binary"

	"github.com/chaff/chaff/internal/machine"
)

// buildTable returns the table of the sum of some matrices, by a counting sort. It is
// shaped for so many cells, or for all of theirs if those are fewer.
func buildTable(columns, cells int, parts ...matrix) table {
	all := 0
	for _, part := range parts {
		all += part.Cells()
	}
	t := shapeFor(columns, min(cells, all))
	restBits, entriesAt, keyShift := t.restBits(), t.entriesAt(), uint(32+t.columnBits)&63
	next := machine.Table[uint32](1<<t.bucketBits + 1)
	for _, part := range parts {
		part.count(next[1:], restBits)
	}
	for b := 1; b < len(next); b++ {
		next[b] += next[b-1]
	}
	data := machine.Table[byte](entriesAt + entrySize*int(next[len(next)-1]))
	entries := data[entriesAt:]
	for _, part := range parts {
		part.Each(machine.Cores(), func(_ int, f Feature, cells []Cell) {
			at := &next[f>>restBits]
			for i, c := range cells {
				binary.LittleEndian.PutUint64(entries[entrySize*(int(*at)+i):], f<<keyShift|uint64(c))
			}
			*at += uint32(len(cells))
		})
	}
	// Each bucket is put in order, and moved down over what sums have freed.
	var scratch []Cell
	start, written := 0, 0
	for b, end := range next[:len(next)-1] {
		if size := int(end) - start; size > 0 {
			bucket := entries[entrySize*start : entrySize*int(end)]
			if size > 1 && !ascending(bucket) {
				bucket, scratch = sumEntries(bucket, scratch[:0])
			}
			if written < start {
				copy(entries[entrySize*written:], bucket)
			}
			start, written = int(end), written+len(bucket)/entrySize
		}
		binary.LittleEndian.PutUint32(data[4*(b+1):], uint32(written))
	}
	t.data = trusted(data[:entriesAt+entrySize*written])
	return t
}

// ascending reports whether each entry's key is above the one before.
func ascending(bucket []byte) bool {
	for ; len(bucket) >= 2*entrySize; bucket = bucket[entrySize:] {
		if binary.LittleEndian.Uint32(bucket[4:]) >= binary.LittleEndian.Uint32(bucket[entrySize+4:]) {
			return false
		}
	}
	return true
}

// sumEntries is Sum for a bucket's entries, which are like cells. It returns
// what is left of the bucket, and its scratch space.
func sumEntries(bucket []byte, entries []Cell) ([]byte, []Cell) {
	for b := bucket; len(b) >= entrySize; b = b[entrySize:] {
		entries = append(entries, Cell(binary.LittleEndian.Uint64(b)))
	}
	bucket = bucket[:0]
	for _, e := range Sum(entries) {
		bucket = binary.LittleEndian.AppendUint64(bucket, uint64(e))
	}
	return bucket, entries
}
