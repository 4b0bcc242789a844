// Package swar looks at eight bytes at once, as the lanes of a uint64 with the
// first byte lowest. Over a short name, that spares the branch that would end a
// loop over its bytes, which cannot be predicted.
//
// A test gives a mask, which has the high bit set in each byte that passes.
package swar

import (
	"encoding/binary"
	"math/bits"
)

// Ones times a byte repeats it in every lane. Highs is the mask of all lanes.
const (
	Ones  = 0x0101010101010101
	Highs = 0x80 * Ones
)

// Load returns the eight bytes from b[i] on, with zeros for any past the end.
func Load(b []byte, i int) (x uint64) {
	if i+8 <= len(b) {
		return binary.LittleEndian.Uint64(b[i : i+8 : i+8])
	}
	for j := len(b) - 1; j >= i; j-- {
		x = x<<8 | uint64(b[j])
	}
	return x
}

// zero tests for zeros. Only the first byte of the mask is sure to be one.
func zero(x uint64) (mask uint64) { return (x - Ones) &^ x & Highs }

// Equal tests for c. Only the first byte of the mask is sure to be it.
func Equal(x uint64, c byte) (mask uint64) { return zero(x ^ uint64(c)*Ones) }

// First returns the offset of a mask's first byte, or 8 if it is empty.
func First(mask uint64) int { return bits.TrailingZeros64(mask) >> 3 }

// IndexPair returns the offset of the first c in b that d follows, or -1. It is
// for bytes that are each common, where bytes.Index would stop at every c.
func IndexPair(b []byte, c, d byte) int {
	cs, ds := uint64(c)*Ones, uint64(d)*Ones
	pairs := func(b []byte) uint64 {
		return zero((binary.LittleEndian.Uint64(b) ^ cs) | (binary.LittleEndian.Uint64(b[1:]) ^ ds))
	}
	i := 0
	for ; i < len(b)-32; i += 32 {
		if block := b[i : i+33 : i+33]; pairs(block)|pairs(block[8:])|pairs(block[16:])|pairs(block[24:]) != 0 {
			break
		}
	}
	for ; i < len(b)-1; i++ {
		if b[i] == c && b[i+1] == d {
			return i
		}
	}
	return -1
}
