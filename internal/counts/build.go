package counts

import (
	"encoding/binary"
	"slices"

	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/tokenize"
)

// Build returns the table of the sum of some matrices, by a counting sort.
func Build(columns int, parts ...Matrix) Table {
	cells := 0
	for _, part := range parts {
		cells += part.Cells()
	}
	t := shapeFor(columns, cells)
	restBits, entriesAt, keyShift := t.restBits(), t.entriesAt(), uint(32+t.ColumnBits)&63
	next := make([]uint32, 1<<t.BucketBits+1)
	for _, part := range parts {
		part.count(next[1:], restBits)
	}
	for b := 1; b < len(next); b++ {
		next[b] += next[b-1]
	}
	data := make([]byte, entriesAt+entrySize*int(next[len(next)-1]))
	entries := data[entriesAt:]
	for _, part := range parts {
		part.Each(func(f tokenize.Feature, cells []Cell) {
			at := &next[f>>restBits]
			for i, c := range cells {
				binary.LittleEndian.PutUint64(entries[entrySize*(int(*at)+i):], uint64(f)<<keyShift|uint64(c))
			}
			*at += uint32(len(cells))
		})
	}
	// Each bucket is put in order, and moved down over what sums have freed.
	var scratch []uint64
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
	t.Data = sealed.Trust(data[:entriesAt+entrySize*written])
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

// sumEntries sorts a bucket in place, adds up the entries of one key, and drops
// the zeros. It returns what is left, and its scratch space.
func sumEntries(bucket []byte, entries []uint64) ([]byte, []uint64) {
	for b := bucket; len(b) >= entrySize; b = b[entrySize:] {
		entries = append(entries, binary.LittleEndian.Uint64(b))
	}
	slices.Sort(entries)
	bucket = bucket[:0]
	for i, e := range entries {
		if i+1 < len(entries) && entries[i+1]>>32 == e>>32 {
			entries[i+1] = e>>32<<32 | uint64(uint32(e+entries[i+1]))
		} else if uint32(e) != 0 {
			bucket = binary.LittleEndian.AppendUint64(bucket, e)
		}
	}
	return bucket, entries
}
