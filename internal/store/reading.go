package store

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// A Feature is a hash of FeatureBits bits, of which the lowest is its zone.
type Feature = uint64

// The size of a Feature, and the most that a zone may have.
const (
	FeatureBits = 40
	MaxFeatures = 1<<21 - 1
)

// The zones, whose features are counted apart.
const (
	Body = iota
	Header
	Zones
)

// An Identity tells documents apart.
type Identity = [16]byte

// A Reading has the fields of tokenize.Reading.
type Reading struct {
	Features [Zones][]Feature
	GTUBE    bool
}

// The flags of a packed Reading.
const flagGTUBE = 1

// Pack returns the reading's bytes.
func (r *Reading) Pack() []byte {
	size := 1
	for _, list := range r.Features {
		size += binary.MaxVarintLen32 + bitmapSize(len(list)) + 4*len(list)
	}
	packed := make([]byte, 0, size)
	for _, list := range r.Features {
		packed = appendList(packed, list)
	}
	if r.GTUBE {
		packed = append(packed, flagGTUBE)
	}
	return packed
}

var errPacked = errors.New("the packed features are malformed")

// Unpack replaces the reading with a packed one, reusing its memory.
func (r *Reading) Unpack(packed []byte) error {
	for zone := range r.Features {
		list, rest, ok := cutList(packed)
		if !ok {
			return errPacked
		}
		r.Features[zone], packed = list.appendTo(r.Features[zone][:0], zone), rest
	}
	r.GTUBE = len(packed) > 0 && packed[0]&flagGTUBE != 0
	return nil
}

// Load is Unpack for stored bytes, whose faults are damage.
func (r *Reading) Load(packed []byte) {
	if r.Unpack(packed) != nil {
		Fail("a document's features are malformed")
	}
}

// CountPacked returns the number of features in a packed Reading, or the error
// that Unpack would, at a fraction of its cost.
func CountPacked(packed []byte) (features int, err error) {
	for range Zones {
		list, rest, ok := cutList(packed)
		if !ok {
			return 0, errPacked
		}
		features, packed = features+len(list.words)/4, rest
	}
	return features, nil
}

// A feature's top bits are its group.
const (
	groupShift = 33
	groups     = 1 << (FeatureBits - groupShift)
)

func bitmapSize(n int) int { return (n + groups + 7) / 8 }

// appendList needs dst to have room for the list, filled with zeros.
func appendList(dst []byte, list []Feature) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(list)))
	if len(list) == 0 {
		return dst
	}
	start := len(dst)
	dst = dst[:start+bitmapSize(len(list))+4*len(list)]
	bitmap, words := dst[start:], dst[start+bitmapSize(len(list)):]
	var next [groups + 1]uint32
	for _, f := range list {
		next[f>>groupShift%groups+1]++
	}
	for g := range groups {
		next[g+1] += next[g]
	}
	for _, f := range list {
		group := uint32(f>>groupShift) % groups
		i := next[group]
		next[group]++
		bitmap[(group+i)/8] |= 1 << ((group + i) % 8)
		binary.LittleEndian.PutUint32(words[4*i:], uint32(f>>1))
	}
	return dst
}

// A packedList has a set bit in its bitmap for each of its words.
type packedList struct{ bitmap, words []byte }

func cutList(packed []byte) (list packedList, rest []byte, ok bool) {
	count, size := binary.Uvarint(packed)
	if size <= 0 || count == 0 || count > MaxFeatures {
		return list, packed[max(size, 0):], size > 0 && count == 0
	}
	middle := size + bitmapSize(int(count))
	end := middle + 4*int(count)
	if len(packed) < end {
		return list, nil, false
	}
	set := 0
	for _, b := range packed[size:middle] {
		set += bits.OnesCount8(b)
	}
	return packedList{packed[size:middle], packed[middle:end]}, packed[end:], set == int(count)
}

func (l packedList) appendTo(dst []Feature, zone int) []Feature {
	start, i := len(dst), 0
	dst = slices.Grow(dst, len(l.words)/4)[:start+len(l.words)/4]
	for at := 0; at < len(l.bitmap); at += 8 {
		var chunk [8]byte
		copy(chunk[:], l.bitmap[at:])
		for set := binary.LittleEndian.Uint64(chunk[:]); set != 0; set &= set - 1 {
			group := Feature(8*at+bits.TrailingZeros64(set)-i) % groups
			dst[start+i] = group<<groupShift | Feature(binary.LittleEndian.Uint32(l.words[4*i:]))<<1 | Feature(zone)
			i++
		}
	}
	return dst
}
