package classifier

import (
	"cmp"
	"slices"

	"github.com/chaff/chaff/internal/machine"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// A Memory is what a model remembers of one document. A personal model does not
// answer for its base.
type Memory struct {
	Identity tokenize.Identity
	Label    string // empty unless the model holds the document

	Corrected bool // a correction gave the label
	Presumed  bool // only its folder did
	Outdated  bool // an earlier release read it

	Forgotten bool // it is a message that Forget was given
	Sent      bool // it is one that AddSent was
}

// Recall returns what the model remembers of a document.
func (m *Model) Recall(doc Document) (memory Memory, err error) {
	id, err := m.identity(doc)
	if err != nil {
		return memory, err
	}
	memories, err := m.RecallAll(id)
	return memories[0], err
}

// RecallAll is Recall for documents of which only the identities are at hand.
func (m *Model) RecallAll(ids ...tokenize.Identity) ([]Memory, error) {
	const piece = 1024 // identities, which are worth a core
	memories, order := make([]Memory, len(ids)), make([]uint64, len(ids))
	for i, id := range ids {
		order[i] = uint64(store.Prefix(id))<<32 | uint64(i)
	}
	slices.Sort(order) // so that the model's file is read from start to end
	return memories, store.Of(m).Read(func(own *store.State) error {
		machine.SpreadRanges(len(ids), piece, func(first, end int) {
			for _, next := range order[first:end] {
				memories[uint32(next)] = recall(own, ids[uint32(next)])
			}
		})
		return nil
	})
}

// Corrections returns the documents that were learned as corrections, the oldest first.
func (m *Model) Corrections() (corrections []Memory, err error) {
	err = store.Of(m).Read(func(own *store.State) error {
		records := slices.DeleteFunc(own.Records(), func(r store.Record) bool { return r.Corrections == 0 })
		slices.SortStableFunc(records, func(a, b store.Record) int { return cmp.Compare(a.Sequence, b.Sequence) })
		for _, r := range records {
			corrections = append(corrections, recall(own, r.Identity))
		}
		return nil
	})
	return corrections, err
}

func recall(own *store.State, id store.Identity) Memory {
	facts := own.Facts(store.AboutDocument(id))
	m := Memory{Identity: id, Forgotten: facts&store.Forgotten != 0, Sent: facts&store.Sent != 0}
	if r := own.Peek(id); r != nil {
		m.Label, m.Forgotten = own.Class(r).Name, false
		m.Corrected, m.Presumed, m.Outdated = r.Corrections > 0, r.Presumed, r.Reading < tokenize.Version
	}
	return m
}

func (m *Model) identity(doc Document) (store.Identity, error) {
	w := m.borrow()
	defer m.giveBack(w)
	return w.tokenizer.Identity(doc)
}
