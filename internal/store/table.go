package store

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A table is a matrix that is read in place: a directory of buckets, and entries.
// The zero table is empty.
type table struct {
	data       section
	bucketBits int
	columnBits int
}

const entrySize = 8

// minBucketBits makes the bucket tell all that an entry leaves out of a feature.
func minBucketBits(bitsOfColumn int) int { return FeatureBits + bitsOfColumn - 32 }

func shapeFor(columns, cells int) table {
	t := table{columnBits: bits.Len(uint(max(columns, 2) - 1))}
	t.bucketBits = max(minBucketBits(t.columnBits), bits.Len(uint(cells/2))) // one or two entries each
	return t
}

// tableSize returns the size in bytes of a table.
func tableSize(columns, cells int) int {
	t := shapeFor(columns, cells)
	return t.entriesAt() + entrySize*cells
}

// plausible checks what can be checked without reading the data.
func (t *table) plausible() bool {
	return t.columnBits >= 1 && t.columnBits <= columnBits && t.bucketBits >= minBucketBits(t.columnBits) && t.bucketBits <= 30 &&
		t.data.Len() >= t.entriesAt() && (t.data.Len()-t.entriesAt())%entrySize == 0
}

func (t *table) entriesAt() int { return 4 * (1<<t.bucketBits + 1) }
func (t *table) restBits() uint { return uint(FeatureBits-t.bucketBits) & 63 }

// Cells returns the number of counts.
func (t *table) Cells() int { return max(0, t.data.Len()-t.entriesAt()) / entrySize }

// bucket verifies a bucket and returns its entries.
func (t *table) bucket(b int) []byte {
	pair := binary.LittleEndian.Uint64(t.data.Slice(4*b, 4*b+8))
	return t.data.Slice(t.entriesAt()+entrySize*int(uint32(pair)), t.entriesAt()+entrySize*int(pair>>32))
}

// Gather implements matrix. Each load that depends on the one before has a pass of its
// own over the features, in a loop that does nothing else, so that their cache misses overlap.
func (t *table) Gather(dst []Cell, features []Feature) []Cell {
	data, verified := t.data.Raw()
	entriesAt, restBits, limit := t.entriesAt(), t.restBits(), uint64(1)<<(32+t.columnBits)
	var places [batch]*[8]byte
	var buckets [batch]uint64 // the indexes of the start and the end
	var edges [2 * batch]*byte
	for first := 0; first < len(features); first += batch {
		some := features[first:min(first+batch, len(features))]
		for i := 0; i < len(some) && !verified; i++ {
			t.bucket(int(some[i] >> restBits))
		}
		for i, f := range some {
			places[i] = (*[8]byte)(data[4*(f>>restBits):])
		}
		load(buckets[:len(some)], places[:])
		total := 0
		for i, b := range buckets[:len(some)] {
			start, end := entriesAt+entrySize*int(uint32(b)), entriesAt+entrySize*int(b>>32)
			if start > end || end > len(data) {
				Fail("an offset points outside its table")
			}
			total += (end - start) / entrySize
			edges[2*i], edges[2*i+1] = &data[min(start, end-1)], &data[end-1]
		}
		warmBytes(edges[:2*len(some)])
		n := len(dst)
		dst = slices.Grow(dst, total)[:n+total]
		dst = dst[:n+keep(dst[n:], data[entriesAt:], some, &buckets, limit, NewCell(first, 0, 0))]
	}
	return dst
}

//go:noinline
func load(dst []uint64, from []*[8]byte) {
	for i, b := range from[:len(dst)] {
		dst[i] = binary.LittleEndian.Uint64(b[:])
	}
}

//go:noinline
func warmBytes(bytes []*byte) (sum byte) {
	for _, b := range bytes {
		sum += *b
	}
	return sum
}

// keep writes out the entries that features have in their buckets, and returns their
// number. An entry has its feature in the bits from limit up. Each is written, and then
// overwritten by the next unless it is kept, so that there is no branch to mispredict.
func keep(dst []Cell, entries []byte, features []Feature, buckets *[batch]uint64, limit uint64, position Cell) (kept int) {
	for i, bucket := range buckets[:len(features)] {
		key := features[i] * limit
		for at, end := entrySize*int(uint32(bucket)), entrySize*int(bucket>>32); at < end; at += entrySize {
			cell := binary.LittleEndian.Uint64(entries[at:at+entrySize]) ^ key
			_, below := bits.Sub64(cell, limit, 0)
			dst[kept] = position | Cell(cell)
			kept += int(below)
		}
		position += NewCell(1, 0, 0)
	}
	return kept
}

// Each implements matrix. It uses one core.
func (t *table) Each(_ int, visit func(core int, f Feature, cells []Cell)) {
	if len(t.data.All()) == 0 {
		return
	}
	var row []Cell
	var last Feature
	for bucket := range 1 << t.bucketBits {
		for b := t.bucket(bucket); len(b) >= entrySize; b = b[entrySize:] {
			e := binary.LittleEndian.Uint64(b)
			f := uint64(bucket)<<t.restBits() | e>>(32+t.columnBits)
			if f != last && len(row) > 0 {
				visit(0, last, row)
				row = row[:0]
			}
			last, row = f, append(row, Cell(e&(1<<(32+t.columnBits)-1)))
		}
	}
	if len(row) > 0 {
		visit(0, last, row)
	}
}

// count implements matrix.
func (t *table) count(buckets []uint32, shift uint) {
	total := 0
	t.Each(1, func(_ int, f Feature, row []Cell) {
		total += len(row)
		if total > t.Cells() {
			Fail("its table's buckets overlap")
		}
		buckets[f>>shift] += uint32(len(row))
	})
}
