package tokenize

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// A Digest is all that a model learns from a document, without its text. It
// lets a document be read once and used many times, or sent to another host.
type Digest struct {
	Identity Identity
	Settings Settings // of the tokenizer that made it
	Version  int      // of the same
	Packed   []byte   // its features, for Features.Unpack
}

// Digest returns the digest of doc.
func (t *Tokenizer) Digest(doc Document) (*Digest, error) {
	if doc.Digest != nil {
		return doc.Digest, cmp.Or(t.accept(doc.Digest), checkPacked(doc.Digest.Packed))
	}
	id, err := t.Identity(doc)
	if err != nil {
		return nil, err
	}
	features, err := t.Features(doc)
	if err != nil {
		return nil, err
	}
	return &Digest{id, t.settings, Version, features.pack()}, nil
}

func (t *Tokenizer) accept(d *Digest) error {
	if d.Settings != t.settings {
		return fmt.Errorf("the document was digested with the settings %+v, but the model's are %+v", d.Settings, t.settings)
	}
	if d.Version < 0 || d.Version > math.MaxInt32 {
		return fmt.Errorf("the document's digest has the impossible version %d", d.Version)
	}
	return nil
}

// Packed features are in the code of Elias and Fano, at little over four bytes
// each. For each zone there is their number n as a varint and, unless that is
// 0, a bitmap of n+groups bits and then n little-endian words of 32 bits. The
// features are in order of their top seven bits, which are their group. The
// i-th has bit group+i set in the bitmap, and its next 32 bits in word i.
const (
	groupShift = 33
	groups     = 1 << (FeatureBits - groupShift)
)

func bitmapSize(n int) int { return (n + groups + 7) / 8 }

func (f *Features) pack() []byte {
	size := 0
	for _, list := range f {
		size += binary.MaxVarintLen32 + bitmapSize(len(list)) + 4*len(list)
	}
	packed := make([]byte, 0, size)
	for _, list := range f {
		if packed = binary.AppendUvarint(packed, uint64(len(list))); len(list) == 0 {
			continue
		}
		start := len(packed)
		packed = packed[:start+bitmapSize(len(list))+4*len(list)]
		bitmap, words := packed[start:], packed[start+bitmapSize(len(list)):]
		var next [groups + 1]uint32
		for _, x := range list {
			next[x>>groupShift%groups+1]++
		}
		for g := range groups {
			next[g+1] += next[g]
		}
		for _, x := range list {
			group := uint32(x>>groupShift) % groups
			i := next[group]
			next[group]++
			bitmap[(group+i)/8] |= 1 << ((group + i) % 8)
			binary.LittleEndian.PutUint32(words[4*i:], uint32(x>>1))
		}
	}
	return packed
}

var errPacked = errors.New("the packed features are malformed")

// cutZone splits off the packed features of one zone.
func cutZone(packed []byte) (bitmap, words, rest []byte, err error) {
	count, size := binary.Uvarint(packed)
	if size <= 0 || count > 2*maxFeatures-1 {
		return nil, nil, nil, errPacked
	}
	n := int(count)
	if packed = packed[size:]; n == 0 {
		return nil, nil, packed, nil
	}
	middle, end := bitmapSize(n), bitmapSize(n)+4*n
	if len(packed) < end {
		return nil, nil, nil, errPacked
	}
	return packed[:middle], packed[middle:end], packed[end:], nil
}

// checkPacked returns the error that Unpack would, at a fraction of its cost.
func checkPacked(packed []byte) error {
	for range Zones {
		bitmap, words, rest, err := cutZone(packed)
		set := 0
		for _, b := range bitmap {
			set += bits.OnesCount8(b)
		}
		if err != nil || set < len(words)/4 {
			return errPacked
		}
		packed = rest
	}
	return nil
}

// Unpack replaces the features with those of a Digest, reusing their memory.
func (f *Features) Unpack(packed []byte) error {
	for zone := range f {
		bitmap, words, rest, err := cutZone(packed)
		if err != nil {
			return err
		}
		n := len(words) / 4
		list, i := slices.Grow(f[zone][:0], n)[:n], 0
		for at := 0; at < len(bitmap); at += 8 {
			var chunk [8]byte
			copy(chunk[:], bitmap[at:])
			for set := binary.LittleEndian.Uint64(chunk[:]); set != 0 && i < n; set &= set - 1 {
				group := Feature(8*at+bits.TrailingZeros64(set)-i) % groups
				list[i] = group<<groupShift | Feature(binary.LittleEndian.Uint32(words[4*i:]))<<1 | Feature(zone)
				i++
			}
		}
		if i != n {
			return errPacked
		}
		f[zone], packed = list, rest
	}
	return nil
}
