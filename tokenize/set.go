package tokenize

import (
	"math/bits"
	"math/rand/v2"

	"github.com/chaff/chaff/internal/machine"
)

// A featureSet is a hash table of the features that a zone is known to have.
type featureSet struct {
	slots []uint64 // each a feature, and above it the round in which it was added
	round uint64   // the slots of earlier rounds count as empty, which saves clearing them
	shift int      // from a hash to a slot
	salt  uint64   // so that a sender cannot choose words that collide
}

const oneRound = 1 << FeatureBits

// reset empties the set, and makes room for n features.
func (s *featureSet) reset(n int) {
	const minSlots = 1 << 11 // in which a short text has few collisions, and stays in the cache
	const roomy = 1 << 13    // slots, past which the cache matters more, and most features are repeats
	s.shift = bits.LeadingZeros64(uint64(max(min(4*n, roomy-1), n+n/2, minSlots-1)))
	s.round += oneRound
	if size := 1 << (64 - s.shift); size > cap(s.slots) || s.round == 0 {
		s.slots, s.round, s.salt = machine.HashTable[uint64](size), oneRound, rand.Uint64()|1
	} else {
		s.slots = s.slots[:size]
	}
}

// copyNew adds the features of src, copies to dst those that were not yet in the
// set, and returns their number.
func (s *featureSet) copyNew(dst, src []Feature) (n int) {
	slots, round, salt, shift := s.slots, s.round, s.salt, s.shift&63
	for _, f := range src {
		i := int(f * salt >> shift)
		// One test for "neither empty nor f" leaves no branch to mispredict.
		difference := slots[i] ^ (f | round)
		for difference-1 < oneRound-1 {
			i = (i + 1) & (len(slots) - 1)
			difference = slots[i] ^ (f | round)
		}
		slots[i], dst[n] = f|round, f
		if difference != 0 {
			n++
		}
	}
	return n
}
