package store

import (
	"encoding/binary"
	"maps"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"
)

// Notes are what a model knows besides its documents, such as whom its user
// writes to. Each gives a few Facts about a hash. An export has none.

// A Subject is what a note is about: a hash of 56 bits, whose top bits say of what.
type Subject uint64

// Hash returns the hash of an address or a Message-ID, in any letter case, as a
// feature of the body. It is 0 only for an empty one.
func Hash(text []byte) Feature {
	if len(text) == 0 {
		return 0
	}
	var folded [256]byte // the longest address that mail can carry
	n := copy(folded[:], text)
	for i := range n {
		folded[i] |= 'a' - 'A'
	}
	return max(2, xxhash.Sum64(folded[:n])>>(64-FeatureBits)&^1)
}

// AboutAddress returns the subject for the hash of a mail address.
func AboutAddress(hash Feature) Subject { return Subject(1<<FeatureBits | hash) }

// AboutMessageID returns the subject for the hash of a Message-ID.
func AboutMessageID(hash Feature) Subject { return Subject(2<<FeatureBits | hash) }

// AboutDocument returns the subject for a document.
func AboutDocument(id Identity) Subject { return Subject(1<<55 | binary.BigEndian.Uint64(id[:])>>9) }

// Facts are a set of bits. Without any there is no note.
type Facts uint8

// The facts.
const (
	WrittenTo Facts = 1 << iota // the user has sent mail to this address
	Spared                      // they have kept its mail, which was called spam
	Rescued                     // they have corrected its mail from spam to ham
	Junked                      // they have called its mail spam since
	Own                         // it is their own address
	List                        // it is a mailing list's
	Sent                        // they sent this document, or the one with this Message-ID
	Forgotten                   // they took this document out of the model
)

// A note is stored as its subject, and its facts in the lowest byte.
type note uint64

const (
	noteSize    = 8
	noteDivisor = 8 // notes may take one part in this many of the size cap
)

func newNote(about Subject, facts Facts) note { return note(about)<<8 | note(facts) }

func (n note) subject() Subject { return Subject(n >> 8) }

func (l *ledger) note(i int) note {
	at := l.data.Len() - tombstoneSize*l.tombstones - noteSize*(l.notes-i)
	return note(binary.LittleEndian.Uint64(l.data.Slice(at, at+noteSize)))
}

// Facts returns what is noted about a subject.
func (s *State) Facts(about Subject) Facts {
	if facts, ok := s.noted[about]; ok {
		return facts
	}
	for _, l := range s.ledgers() {
		i := sort.Search(l.notes, func(i int) bool { return l.note(i).subject() >= about })
		if i < l.notes && l.note(i).subject() == about {
			return Facts(l.note(i))
		}
	}
	return 0
}

// Note adds some facts about a subject and removes others. Once the notes have
// filled their share of the size cap, it takes no new subject.
func (s *State) Note(about Subject, add, remove Facts) {
	before := s.Facts(about)
	after := before&^remove | add
	if after == before || before == 0 && int64(s.Extent.Notes) >= s.Settings.MaxSize/noteDivisor/noteSize {
		return
	}
	s.Extent.Notes += nonzero(uint64(after)) - nonzero(uint64(before))
	s.logNote(newNote(about, after))
}

func (s *State) logNote(n note) {
	if s.noted == nil {
		s.noted = map[Subject]Facts{}
	}
	s.noted[n.subject()] = Facts(n)
	s.log = append(s.log, change{note: n, extent: s.Extent})
}

func (l *ledger) allNotes() map[Subject]Facts {
	all := make(map[Subject]Facts, l.notes)
	for i := range l.notes {
		all[l.note(i).subject()] = Facts(l.note(i))
	}
	return all
}

// changedNotes returns the facts that differ from the image's.
func (s *State) changedNotes() map[Subject]Facts {
	changed := s.checkpoint.ledger.allNotes()
	maps.Copy(changed, s.noted)
	return changed
}

// allNotes returns the facts about every subject that has some.
func (s *State) allNotes() map[Subject]Facts {
	all := s.image.ledger.allNotes()
	maps.Copy(all, s.changedNotes())
	maps.DeleteFunc(all, func(_ Subject, facts Facts) bool { return facts == 0 })
	return all
}

// CopyNotes gives a new state the notes of another.
func (s *State) CopyNotes(from *State) {
	s.noted = from.allNotes()
	s.Extent.Notes = len(s.noted)
}

func sortedNotes(all map[Subject]Facts) (notes []note) {
	for about, facts := range all {
		notes = append(notes, newNote(about, facts))
	}
	slices.Sort(notes)
	return notes
}
