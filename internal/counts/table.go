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
	t.BucketBits = max(minBucketBits(t.ColumnBits), bits.Len(uint(cells/2))) // one or two entries each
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

// bucket verifies a bucket and returns its entries.
func (t *Table) bucket(b int) []byte {
	pair := binary.LittleEndian.Uint64(t.Data.Slice(4*b, 4*b+8))
	return t.Data.Slice(t.entriesAt()+entrySize*int(uint32(pair)), t.entriesAt()+entrySize*int(pair>>32))
}

// Gather implements Matrix. It makes a pass over the features for each load
// that depends on the one before, so that their cache misses overlap.
func (t *Table) Gather(dst []Cell, features []tokenize.Feature) []Cell {
	data, verified := t.Data.Raw()
	entries, restBits, keyShift := data[t.entriesAt():], t.restBits(), uint(32+t.ColumnBits)&63
	var buckets [batch]uint64 // the indexes of the start and the end
	for first := 0; first < len(features); first += batch {
		some := features[first:min(first+batch, len(features))]
		for i := 0; i < len(some) && !verified; i++ {
			t.bucket(int(some[i] >> restBits))
		}
		for i, f := range some {
			buckets[i] = binary.LittleEndian.Uint64(data[4*(f>>restBits):])
		}
		total, _ := warmBuckets(entries, buckets[:len(some)])
		n := len(dst)
		dst = slices.Grow(dst, total+stride)[:n+total+stride]
		for i, f := range some {
			at, end := int(uint32(buckets[i])), int(buckets[i]>>32)
			key, position := uint64(f)<<keyShift, NewCell(first+i, 0, 0)
			// Each entry is written out, and kept only if it is f's.
			keep := func(e uint64, index int) {
				e ^= key
				dst[n] = position | Cell(e)
				n += int((e>>keyShift - 1) & uint64(index-end) >> 63)
			}
			for {
				var group *[stride * entrySize]byte
				if rest := entries[entrySize*at:]; len(rest) >= len(group) {
					group = (*[stride * entrySize]byte)(rest)
				} else {
					var last [stride * entrySize]byte
					copy(last[:], rest)
					group = &last
				}
				keep(binary.LittleEndian.Uint64(group[0:]), at)
				keep(binary.LittleEndian.Uint64(group[8:]), at+1)
				keep(binary.LittleEndian.Uint64(group[16:]), at+2)
				keep(binary.LittleEndian.Uint64(group[24:]), at+3)
				if at += stride; at >= end {
					break
				}
			}
		}
		dst = dst[:n]
	}
	return dst
}

// stride is how many entries are compared at once. Few buckets have more, so
// the loop over a bucket nearly always ends where the processor predicts.
const stride = 4

// warmBuckets counts the entries in buckets, and reads the first of each.
//
//go:noinline
func warmBuckets(entries []byte, buckets []uint64) (total int, sum byte) {
	for _, b := range buckets {
		start, end := int(uint32(b)), int(b>>32)
		if start > end || end > len(entries)/entrySize {
			sealed.Fail("an offset points outside its table")
		}
		if total += end - start; entrySize*start < len(entries) {
			sum += entries[entrySize*start]
		}
	}
	return total, sum
}

// Each implements Matrix. The order is ascending.
func (t *Table) Each(visit func(f tokenize.Feature, cells []Cell)) {
	t.Data.All()
	cell := make([]Cell, 1)
	for bucket := range 1 << t.BucketBits {
		for b := t.bucket(bucket); len(b) >= entrySize; b = b[entrySize:] {
			e := binary.LittleEndian.Uint64(b)
			cell[0] = Cell(e & (1<<(32+t.ColumnBits) - 1))
			visit(tokenize.Feature(uint64(bucket)<<t.restBits()|e>>(32+t.ColumnBits)), cell)
		}
	}
}

// count implements Matrix.
func (t *Table) count(buckets []uint32, shift uint) {
	total := 0
	t.Each(func(f tokenize.Feature, _ []Cell) {
		if total++; total > t.Cells() {
			sealed.Fail("its table's buckets overlap")
		}
		buckets[f>>shift]++
	})
}
