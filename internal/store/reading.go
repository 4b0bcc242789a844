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
	Features                   [Zones][]Feature
	Opening, Doubtful, Traits  int
	Sender, Parent             Feature
	GTUBE, Forwards, Automatic bool
}

// Stretch is how finely a packed Reading keeps the order of its opening and of
// its doubtful features.
const Stretch = 50

// The flags of a packed Reading.
const (
	flagGTUBE = 1 << iota
	flagForwards
	flagAutomatic
)

// Restrict leaves out the kinds of feature that came after a version of the reading.
func (r *Reading) Restrict(version int) *Reading {
	if version < 2 {
		r.Features[Header], r.Traits = r.Features[Header][:len(r.Features[Header])-r.Traits], 0
	}
	return r
}

// Doubtful features are counted only in a body that has under fewSure others, and
// then at most maxDoubtful of them. Otherwise hidden padding would be learned as spam.
const fewSure, maxDoubtful = 2 * Stretch, 4 * Stretch

// Counted returns the features of a zone to which a document's weights are added.
func (r *Reading) Counted(zone int) []Feature {
	features := r.Features[zone]
	switch sure := len(features) - r.Doubtful; {
	case zone == Header:
		return features
	case sure < fewSure:
		return features[:sure+min(r.Doubtful, maxDoubtful)]
	default:
		return features[:sure]
	}
}

// Pack returns the reading's bytes.
func (r *Reading) Pack() []byte {
	body, header := r.Features[Body], r.Features[Header]
	sure, older := len(body)-r.Doubtful, len(header)-r.Traits
	lists := 7 + (r.Opening+r.Doubtful)/Stretch
	packed := make([]byte, 0, lists*(2*binary.MaxVarintLen32+bitmapSize(0))+(len(body)+len(header)+2)*33/8)
	packed = appendList(appendList(packed, body[r.Opening:sure]), header[:older])
	var flags byte
	if r.GTUBE {
		flags |= flagGTUBE
	}
	if r.Forwards {
		flags |= flagForwards
	}
	if r.Automatic {
		flags |= flagAutomatic
	}
	if flags == 0 && r.Opening+r.Doubtful+r.Traits == 0 && r.Sender == 0 {
		return packed
	}
	packed = append(packed, flags)
	for _, ordered := range [...][]Feature{body[:r.Opening], body[sure:]} {
		for stretch := range slices.Chunk(ordered, Stretch) {
			packed = appendList(packed, stretch)
		}
		packed = appendList(packed, nil)
	}
	packed = appendList(packed, header[older:])
	for _, hash := range [...]Feature{r.Sender, r.Parent} {
		if hash == 0 {
			break
		}
		packed = appendList(packed, []Feature{hash})
	}
	return packed
}

var errPacked = errors.New("the packed features are malformed")

// Unpack replaces the reading with a packed one, reusing its memory.
func (r *Reading) Unpack(packed []byte) error {
	u := unpacker{rest: packed}
	rest, older := u.next(), u.next()
	var flags byte
	if len(u.rest) > 0 {
		flags, u.rest = u.rest[0], u.rest[1:]
	}
	body := u.appendStretches(r.Features[Body][:0])
	opening := len(body)
	body = rest.appendTo(body, Body)
	sure := len(body)
	body = u.appendStretches(body)
	header := u.next().appendTo(older.appendTo(r.Features[Header][:0], Header), Header)
	sender, parent := u.next().only(), u.next().only()
	if u.malformed || len(packed) < Zones || max(len(body), len(header)) > MaxFeatures {
		*r = Reading{}
		return errPacked
	}
	*r = Reading{
		Features: [Zones][]Feature{body, header}, Opening: opening, Doubtful: len(body) - sure, Traits: len(header) - len(older.words)/4,
		Sender: sender, Parent: parent, GTUBE: flags&flagGTUBE != 0, Forwards: flags&flagForwards != 0, Automatic: flags&flagAutomatic != 0,
	}
	return nil
}

// Load is Unpack for stored bytes, whose faults are damage.
func (r *Reading) Load(packed []byte) {
	if r.Unpack(packed) != nil {
		Fail("a document's features are malformed")
	}
}

// CountPacked returns the number of features in a packed Reading, or an error if
// Unpack would, at a fraction of its cost.
func CountPacked(packed []byte) (features int, err error) {
	u := unpacker{rest: packed}
	features = (len(u.next().words) + len(u.next().words)) / 4
	u.rest = u.rest[min(1, len(u.rest)):]
	for len(u.rest) > 0 {
		features += len(u.next().words) / 4
	}
	if u.malformed || len(packed) < Zones || features > MaxFeatures {
		return 0, errPacked
	}
	return features, nil
}

// senderOf returns the Sender of a packed Reading, without unpacking the rest.
func senderOf(packed []byte) Feature {
	u := unpacker{rest: packed}
	u.next()
	u.next()
	u.rest = u.rest[min(1, len(u.rest)):]
	for range 2 { // the opening, and the doubtful features
		for len(u.next().words) > 0 {
		}
	}
	u.next()
	return u.next().only()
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

// An unpacker cuts lists off a packed Reading. Past its end they are empty.
type unpacker struct {
	rest      []byte
	malformed bool
}

func (u *unpacker) next() packedList {
	count, size := binary.Uvarint(u.rest)
	if len(u.rest) == 0 || size > 0 && count == 0 {
		u.rest = u.rest[size:]
		return packedList{}
	}
	n := int(min(count, MaxFeatures+1))
	middle := size + bitmapSize(n)
	end, set := middle+4*n, 0
	if size > 0 && end <= len(u.rest) {
		set = onesIn(u.rest[size:middle])
	}
	if n == 0 || set != n {
		u.rest, u.malformed = nil, true
		return packedList{}
	}
	list := packedList{u.rest[size:middle], u.rest[middle:end]}
	u.rest = u.rest[end:]
	return list
}

func onesIn(b []byte) (n int) {
	for ; len(b) >= 8; b = b[8:] {
		n += bits.OnesCount64(binary.LittleEndian.Uint64(b))
	}
	for _, c := range b {
		n += bits.OnesCount8(c)
	}
	return n
}

// appendStretches appends lists of the body, up to an empty one.
func (u *unpacker) appendStretches(dst []Feature) []Feature {
	for list := u.next(); len(list.words) > 0; list = u.next() {
		dst = list.appendTo(dst, Body)
	}
	return dst
}

// only returns the feature of a list that has just one, and otherwise 0.
func (l packedList) only() Feature {
	if len(l.words) != 4 {
		return 0
	}
	var one [1]Feature
	return l.appendTo(one[:0], Body)[0]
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
