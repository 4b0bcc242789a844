package store

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Tombstones remember the documents that the size cap has dropped, so that the
// same sources do not bring them back. They are in ascending order. Only the
// lowest are kept when they outgrow their room, and all above then count as
// dropped: such a model takes an even sample of what batches offer it.
type Tombstones struct {
	list []uint32
	room int
}

const (
	tombstoneSize    = 4
	tombstoneDivisor = 8 // they may take one part in this many of the size cap
)

// A document that comes back under another label has another tombstone.
func tombstoneOf(id Identity, label string) uint32 {
	return uint32(xxhash.Sum64(append(id[:], label...)))
}

// Tombstones returns a copy of the state's tombstones.
func (s *State) Tombstones() Tombstones {
	l := &s.image.ledger
	t := Tombstones{room: int(s.Settings.MaxSize / tombstoneDivisor / tombstoneSize)}
	for b := range slices.Chunk(l.data.Slice(l.data.Len()-tombstoneSize*l.tombstones, l.data.Len()), tombstoneSize) {
		t.list = append(t.list, binary.LittleEndian.Uint32(b))
	}
	return t
}

// Has reports whether a document was dropped. It must not follow Add.
func (t *Tombstones) Has(id Identity, label string) bool {
	if len(t.list) == 0 {
		return false
	}
	i, found := slices.BinarySearch(t.list, tombstoneOf(id, label))
	return found || i >= t.room
}

// Add adds a document.
func (t *Tombstones) Add(id Identity, label string) { t.list = append(t.list, tombstoneOf(id, label)) }

// Size returns the bytes that they take in a file.
func (t *Tombstones) Size() int { return tombstoneSize * min(len(t.list), t.room) }

func (t *Tombstones) sorted() []uint32 {
	slices.Sort(t.list)
	t.list = slices.Compact(t.list)
	return t.list[:min(len(t.list), t.room)]
}
