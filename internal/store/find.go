package store

import (
	"bytes"
	"slices"
)

// A document's record is its latest: in the log, else in the checkpoint, else in the image.

// Find returns the record of a document, or nil.
func (s *State) Find(id Identity) *Record { return s.find(id, true) }

// Peek is Find, but is quicker, and the record may lack its weights and its reading.
func (s *State) Peek(id Identity) *Record { return s.find(id, false) }

func (s *State) find(id Identity, whole bool) *Record {
	if r := s.recent[id]; r != nil {
		return r
	}
	for _, r := range s.earlier {
		if r.predates(id) && s.recent[r.Identity] == r {
			return r
		}
	}
	for _, l := range s.ledgers() {
		whole := whole || l == &s.checkpoint.ledger // to tell a removal
		r := l.find(Prefix(id), whole, func(r *Record) bool { return (r.Identity == id || r.predates(id)) && s.isLatest(r, l) })
		if r != nil {
			return r
		}
	}
	return nil
}

// ledgers returns the ledgers, the later first.
func (s *State) ledgers() [2]*ledger { return [...]*ledger{&s.checkpoint.ledger, &s.image.ledger} }

// isLatest reports whether the model still has a record that one of its ledgers holds.
func (s *State) isLatest(r *Record, in *ledger) bool {
	if _, replaced := s.recent[r.Identity]; replaced {
		return false
	}
	if in == &s.checkpoint.ledger {
		return !r.isRemoval()
	}
	return s.checkpoint.ledger.find(Prefix(r.Identity), false, func(later *Record) bool { return later.Identity == r.Identity }) == nil
}

// Records returns all records, in order of identity.
func (s *State) Records() []Record {
	changed := s.changedRecords()
	all := make([]Record, 0, s.image.ledger.records+len(changed))
	for i := range s.image.ledger.records {
		r := s.image.ledger.at(i)
		if _, replaced := changed[r.Identity]; !replaced {
			all = append(all, r)
		}
	}
	for _, r := range changed {
		if r != nil {
			all = append(all, *r)
		}
	}
	if len(changed) > 0 {
		slices.SortFunc(all, func(a, b Record) int { return CompareIdentities(a.Identity, b.Identity) })
	}
	return all
}

// PresumedFrom returns the records with presumed labels whose senders are among
// some, in any order. It reads no others.
func (s *State) PresumedFrom(senders []Feature) (found []*Record) {
	wanted := map[uint32]bool{}
	for _, sender := range senders {
		wanted[senderKey(sender)] = true
	}
	for _, l := range s.ledgers() {
		for i := range l.senders {
			if key, index := l.sender(i); wanted[key] {
				if r := l.at(index); s.isLatest(&r, l) {
					found = append(found, &r)
				}
			}
		}
	}
	for _, r := range s.recent {
		if r != nil && r.Presumed && wanted[senderKey(senderOf(r.Packed))] {
			found = append(found, r)
		}
	}
	return found
}

// CompareIdentities gives the order of identities.
func CompareIdentities(a, b Identity) int { return bytes.Compare(a[:], b[:]) }
