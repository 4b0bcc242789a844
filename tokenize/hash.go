package tokenize

import (
	"encoding/binary"
	"math/bits"

	"github.com/chaff/chaff/internal/store"
)

// A Feature is the hash of one fact about a document, such as a word that it
// holds. It has FeatureBits bits, of which the lowest is its Zone.
//
// Models store features, so everything in this file is part of their format.
type Feature = uint64

// FeatureBits is the size of a Feature. At this size a vocabulary of 100,000
// words has one chance in a hundred of holding a collision.
const FeatureBits = store.FeatureBits

// A Zone is a part of a document whose features are counted apart.
type Zone = int

// The zones. A text has no header, and counts its grams there.
const (
	Body   Zone = store.Body
	Header Zone = store.Header
	Zones       = store.Zones // the number of zones
)

// mix folds the 128-bit product of x and an odd constant.
func mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x, 0x9e3779b97f4a7c15)
	return hi ^ lo
}

// firstBytes are the masks that keep so many of eight bytes.
var firstBytes = [8]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1}

// hash mixes in b eight bytes at a time, and last the zero to seven that are
// left. The word scanner computes the same while it looks for a word's end.
func hash(b []byte) (h uint64) {
	for ; len(b) >= 8; b = b[8:] {
		h = mix(h ^ binary.LittleEndian.Uint64(b))
	}
	if cap(b) >= 8 {
		return mix(h ^ binary.LittleEndian.Uint64(b[:8])&firstBytes[len(b)])
	}
	var last [8]byte
	copy(last[:], b)
	return mix(h ^ binary.LittleEndian.Uint64(last[:]))
}

// join hashes an ordered pair of hashes.
func join(a, b uint64) uint64 { return mix(bits.RotateLeft64(a, 23) ^ b) }

// feature makes a feature of a hash and the key of its namespace.
func feature(h, key uint64, zone Zone) Feature {
	return mix(h^key)>>(64-FeatureBits)&^1 | Feature(zone)
}

// The keys of the namespaces, which keep the word "zip" apart from a file's name.
// A header field's key is the hash of its name.
const (
	wordKey uint64 = iota * 0x0123456789abcdef
	chunkKey
	pairKey
	prefixKey
	fieldKey
	partKey
	factKey
	callerKey
	shapeKey
	gramKey
)
