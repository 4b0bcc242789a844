package store

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A Record is what a model remembers of one document.
type Record struct {
	Identity    Identity
	Class       int32  // index among the model's classes
	Corrections int32  // how often it was learned alone to some effect
	Missed      bool   // its first correction found it short of its cutoff
	Presumed    bool   // its label is only that of the folder in which it lay
	Reading     int32  // the version that found its features
	Sequence    uint64 // when it was learned, counted in documents

	// Weights holds what the document added to the row of each of its
	// features, as cells at position 0.
	Weights [Zones][]Cell
	Packed  []byte // its Reading
}

// Weighs reports whether the document added anything to the counts.
func (r *Record) Weighs() bool {
	return len(r.Weights[Body])+len(r.Weights[Header]) > 0
}

// The bits that a record's number of corrections is stored between.
const markMissed, markPresumed = 1, 64

// numbers calls visit with the varints that lie between a record's identity
// and its features.
func (r *Record) numbers(visit func(uint64)) {
	visit(uint64(r.Class))
	marks := uint64(r.Corrections) << 1
	if r.Missed {
		marks |= markMissed
	}
	if r.Presumed {
		marks |= markPresumed
	}
	visit(marks)
	visit(uint64(r.Reading))
	visit(r.Sequence)
	for _, weights := range r.Weights {
		visit(uint64(len(weights)))
		for _, w := range weights {
			visit(uint64(w.Column()))
			visit(uint64(w.Count()))
		}
	}
}

// Size returns the room that the record takes in a ledger.
func (r *Record) Size() int {
	size := indexEntrySize + len(r.Identity) + len(r.Packed)
	if r.Presumed {
		size += senderSize
	}
	r.numbers(func(n uint64) { size += (bits.Len64(n|1) + 6) / 7 })
	return size
}

// appendTo appends the record's bytes.
func (r *Record) appendTo(b []byte) []byte {
	b = append(b, r.Identity[:]...)
	r.numbers(func(n uint64) { b = binary.AppendUvarint(b, n) })
	return append(b, r.Packed...)
}

// maxStart bounds the bytes of a record before its weights.
const maxStart = len(Identity{}) + 4*binary.MaxVarintLen64

// decodeRecord reads a record, whose Packed then points into b. Unless it is to be
// whole, it has neither that nor weights, and b may end after maxStart.
func decodeRecord(b []byte, whole bool) (r Record) {
	if len(b) < len(r.Identity) {
		Fail("a document's record is cut short")
	}
	b = b[copy(r.Identity[:], b):]
	next := func(limit uint64) uint64 {
		n, size := binary.Uvarint(b)
		if size <= 0 || n > limit {
			Fail("a document's record is malformed")
		}
		b = b[size:]
		return n
	}
	r.Class = int32(next(math.MaxInt32))
	marks := next(2*markPresumed - 1)
	r.Corrections, r.Missed, r.Presumed = int32(marks&^markPresumed>>1), marks&markMissed != 0, marks&markPresumed != 0
	r.Reading, r.Sequence = int32(next(math.MaxInt32)), next(math.MaxUint64)
	if !whole {
		return r
	}
	for zone := range r.Weights {
		for range next(MaxColumns) {
			r.Weights[zone] = append(r.Weights[zone], NewCell(0, int(next(MaxColumns-1)), int32(next(math.MaxInt32))))
		}
	}
	r.Packed = b
	return r
}
