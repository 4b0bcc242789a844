package counts

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/tokenize"
)

// A Table is a matrix that is read in place.
//
// Its bytes are a directory and then entries, all little-endian. The top bits
// of a feature choose its bucket, and the directory has for each bucket, and
// for the end, the 32-bit index of its first entry. An entry has 64 bits. The
// upper half is the lower 32 bits of the feature followed by the column, and
// the lower half is the count. A bucket's entries are in ascending order.
type Table struct {
	Data       sealed.Bytes
	BucketBits int
	ColumnBits int
}

const entrySize = 8

// minBucketBits makes the bucket tell all that an entry leaves out of a feature.
func minBucketBits(columnBits int) int { return tokenize.FeatureBits + columnBits - 32 }

func shapeFor(columns, cells int) Table {
	t := Table{ColumnBits: bits.Len(uint(max(columns, 2) - 1))}
	t.BucketBits = max(minBucketBits(t.ColumnBits), bits.Len(uint(cells/4))) // two to four entries each
	return t
}

// SizeFor returns the size in bytes of a table.
func SizeFor(columns, cells int) int {
	t := shapeFor(columns, cells)
	return t.entriesAt() + entrySize*cells
}

// Validate checks what can be checked without reading the data.
func (t *Table) Validate() error {
	if t.ColumnBits < 1 || t.ColumnBits > columnBits || t.BucketBits < minBucketBits(t.ColumnBits) || t.BucketBits > 30 ||
		t.Data.Len() < t.entriesAt() || (t.Data.Len()-t.entriesAt())%entrySize != 0 {
		return fmt.Errorf("%w: its table has an impossible shape", sealed.ErrDamaged)
	}
	return nil
}

func (t *Table) entriesAt() int { return 4 * (1<<t.BucketBits + 1) }
func (t *Table) restBits() uint { return uint(tokenize.FeatureBits-t.BucketBits) & 63 }

// Cells returns the number of counts.
func (t *Table) Cells() int { return (t.Data.Len() - t.entriesAt()) / entrySize }

// bucket returns the entries of a bucket.
func (t *Table) bucket(b, entriesAt int) []byte {
	pair := binary.LittleEndian.Uint64(t.Data.Slice(4*b, 4*b+8))
	return t.Data.Slice(entriesAt+entrySize*int(uint32(pair)), entriesAt+entrySize*int(pair>>32))
}

// Gather implements Matrix.
func (t *Table) Gather(dst []Cell, features []tokenize.Feature) []Cell {
	entriesAt, restBits, keyShift := t.entriesAt(), t.restBits(), uint(32+t.ColumnBits)&63
	var buckets [batch][]byte
	for start := 0; start < len(features); start += batch {
		some := features[start:min(start+batch, len(features))]
		// Two loops, so that the directory's cache misses overlap.
		total := 0
		for i, f := range some {
			buckets[i] = t.bucket(int(f>>restBits), entriesAt)
			total += len(buckets[i]) / entrySize
		}
		n := len(dst)
		dst = slices.Grow(dst, total)[:n+total]
		for i, f := range some {
			key, position := uint64(f)<<keyShift, NewCell(start+i, 0, 0)
			for b := buckets[i]; len(b) >= entrySize; b = b[entrySize:] {
				e := binary.LittleEndian.Uint64(b) ^ key
				dst[n] = position | Cell(e)
				n += 1 - nonzero(e>>keyShift)
			}
		}
		dst = dst[:n]
	}
	return dst
}

// Each implements Matrix. The order is ascending.
func (t *Table) Each(visit func(f tokenize.Feature, column int, count int32)) {
	for bucket := range 1 << t.BucketBits {
		for b := t.bucket(bucket, t.entriesAt()); len(b) >= entrySize; b = b[entrySize:] {
			e := binary.LittleEndian.Uint64(b)
			f := tokenize.Feature(uint64(bucket)<<t.restBits() | e>>(32+t.ColumnBits))
			visit(f, int(e>>32)&(1<<t.ColumnBits-1), int32(e))
		}
	}
}

// Build returns the table of the sum of some matrices, by a counting sort.
func Build(columns int, parts ...Matrix) Table {
	cells := 0
	for _, part := range parts {
		cells += part.Cells()
	}
	t := shapeFor(columns, cells)
	restBits, entriesAt := t.restBits(), t.entriesAt()
	next := make([]uint32, 1<<t.BucketBits+1)
	for _, part := range parts {
		part.Each(func(f tokenize.Feature, _ int, _ int32) { next[f>>restBits+1]++ })
	}
	for b := 1; b < len(next); b++ {
		next[b] += next[b-1]
	}
	data := make([]byte, entriesAt+entrySize*int(next[len(next)-1]))
	entries := data[entriesAt:]
	for _, part := range parts {
		part.Each(func(f tokenize.Feature, column int, count int32) {
			e := (uint64(f)<<t.ColumnBits|uint64(column))<<32 | uint64(uint32(count))
			binary.LittleEndian.PutUint64(entries[entrySize*int(next[f>>restBits]):], e)
			next[f>>restBits]++
		})
	}
	// Each bucket is sorted, summed and moved down over what the sums freed.
	var bucket []uint64
	read, written := 0, 0
	for b, end := range next[:len(next)-1] {
		for bucket = bucket[:0]; read < int(end); read++ {
			bucket = append(bucket, binary.LittleEndian.Uint64(entries[entrySize*read:]))
		}
		for _, e := range sumEntries(bucket) {
			binary.LittleEndian.PutUint64(entries[entrySize*written:], e)
			written++
		}
		binary.LittleEndian.PutUint32(data[4*(b+1):], uint32(written))
	}
	t.Data = sealed.Trust(data[:entriesAt+entrySize*written])
	return t
}

// sumEntries sorts entries, adds up those of one key and drops the zeros.
func sumEntries(entries []uint64) []uint64 {
	if len(entries) < 2 {
		return entries
	}
	slices.Sort(entries)
	sums := entries[:0]
	for _, e := range entries {
		if last := len(sums) - 1; last >= 0 && sums[last]>>32 == e>>32 {
			e, sums = e>>32<<32|uint64(uint32(e+sums[last])), sums[:last]
		}
		if uint32(e) != 0 {
			sums = append(sums, e)
		}
	}
	return sums
}
