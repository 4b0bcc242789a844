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
	var buckets [batch]uint64         // the indexes of the start and the end
	var last [stride * entrySize]byte // the table's end, padded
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
			for {
				rest := entries[entrySize*at:]
				if len(rest) < len(last) {
					copy(last[:], rest)
					rest = last[:]
				}
				n += keep((*[stride]Cell)(dst[n:]), (*[stride * entrySize]byte)(rest), key, 1<<keyShift, position, end-at)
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

// keep writes out those of the first n entries that have the key in the bits
// from limit up, and returns their number. Each entry is written, and then
// overwritten by the next unless it is kept, so that there is no branch.
func keep(to *[stride]Cell, entries *[stride * entrySize]byte, key, limit uint64, position Cell, n int) (kept int) {
	a, b := binary.LittleEndian.Uint64(entries[0:])^key, binary.LittleEndian.Uint64(entries[8:])^key
	c, d := binary.LittleEndian.Uint64(entries[16:])^key, binary.LittleEndian.Uint64(entries[24:])^key
	has := (below(a, limit) | below(b, limit)<<1 | below(c, limit)<<2 | below(d, limit)<<3) & (1<<(min(n, stride)&7) - 1)
	to[0] = position | Cell(a)
	to[has&1] = position | Cell(b)
	to[(has&1+has>>1&1)&3] = position | Cell(c)
	kept = int(uint64(0x4332322132212110) >> (4 * has & 63) & 7) // the bits set in has
	to[(kept-int(has>>3))&3] = position | Cell(d)
	return kept
}

func below(x, limit uint64) uint64 {
	_, borrow := bits.Sub64(x, limit, 0)
	return borrow
}

// warmBuckets counts the entries in buckets, and reads the first stride of each.
//
//go:noinline
func warmBuckets(entries []byte, buckets []uint64) (total int, sum byte) {
	for _, b := range buckets {
		start, end := int(uint32(b)), int(b>>32)
		if start > end || end > len(entries)/entrySize {
			sealed.Fail("an offset points outside its table")
		}
		if total += end - start; entrySize*(start+stride) <= len(entries) {
			sum += entries[entrySize*start] + entries[entrySize*(start+stride)-1]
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
