package classifier

import (
	"fmt"
	"io"

	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// maxHeld is how many bytes of features a Batch with a Spill keeps in memory.
const maxHeld = 64 << 20

// A Batch collects labelled documents for Train. It keeps their digests, not
// their text. It serves one goroutine at a time: to read documents on many
// cores, pass them through Model.Digest first.
type Batch struct {
	// Spill, if it is set before the first Add, takes the features of a batch
	// that grows large. An empty temporary file will do.
	Spill interface {
		io.Writer
		io.ReaderAt
	}

	reader  *Model   // knows nothing, and reads as the batch's models do
	members []member // in the order given
	places  []int    // of each member among the calls to Add
	index   map[tokenize.Identity]int
	labels  map[string]string
	repeats []repeat
	held    int
	spilled int64

	// What a mail account adds.
	withdrawn []store.Identity
	spared    []store.Feature
	lists     []store.Feature
	sent      []sentMessage
}

// A repeat is a document that a batch was given again.
type repeat struct {
	member int
	label  string
}

// A Conflict is a document that one batch gave different labels.
type Conflict struct {
	Index  int            // of the call to Add that first gave it, from 0
	Labels map[string]int // how often it was given each
	Label  string         // the commonest; empty on a tie, which leaves it out
}

// NewBatch returns an empty batch for models that read documents as m does.
func (m *Model) NewBatch() *Batch {
	reader, _ := New(m.Settings()) // they were checked when m was made
	return &Batch{reader: reader, index: map[tokenize.Identity]int{}, labels: map[string]string{}}
}

// Len returns the number of documents added, with repeats.
func (b *Batch) Len() int { return len(b.members) + len(b.repeats) }

// Add adds a document. Of several texts under one ID, the last counts.
func (b *Batch) Add(label string, doc Document) error { return b.add(label, doc, false) }

func (b *Batch) add(label string, doc Document, presumed bool) error {
	if _, ok := b.labels[label]; !ok {
		if err := store.CheckLabel(label); err != nil {
			return err
		}
		if len(b.labels) == MaxClasses {
			return errTooManyClasses()
		}
		b.labels[label] = label
	}
	doc, err := b.reader.Digest(doc)
	if err != nil {
		return err
	}
	m := newMember(b.labels[label], doc.Digest)
	m.Presumed = presumed
	i, repeated := b.index[m.Identity]
	if !repeated || m.named && !m.bare {
		if err := b.hold(&m); err != nil {
			return err
		}
	}
	if !repeated {
		b.index[m.Identity], b.places = len(b.members), append(b.places, b.Len())
		b.members = append(b.members, m)
		return nil
	}
	b.repeats = append(b.repeats, repeat{i, m.label})
	presumed = presumed && b.members[i].Presumed
	if m.named && !m.bare {
		m.label = b.members[i].label
		b.members[i] = m
	}
	b.members[i].Presumed = presumed
	return nil
}

// hold leaves a member's reading in memory, or moves it to the spill.
func (b *Batch) hold(m *member) (err error) {
	if b.Spill == nil || b.held < maxHeld {
		b.held += len(m.Packed)
		return nil
	}
	m.spillSize, err = b.Spill.Write(m.Packed)
	m.Packed, m.spillAt = nil, b.spilled
	b.spilled += int64(m.spillSize)
	return err
}

func errTooManyClasses() error {
	return fmt.Errorf("%w: a model can have at most %d classes", ErrLabel, MaxClasses)
}

// conflicts finds the members that were given several labels.
func (b *Batch) conflicts() map[int]Conflict {
	conflicts := map[int]Conflict{}
	for _, r := range b.repeats {
		if first := &b.members[r.member]; r.label != first.label && conflicts[r.member].Labels == nil {
			conflicts[r.member] = Conflict{Index: b.places[r.member], Labels: map[string]int{first.label: 1}}
		}
	}
	for _, r := range b.repeats {
		if c, ok := conflicts[r.member]; ok {
			c.Labels[r.label]++
		}
	}
	for i, c := range conflicts {
		most := 0
		for label, n := range c.Labels {
			if n > most {
				c.Label, most = label, n
			} else if n == most {
				c.Label = ""
			}
		}
		conflicts[i] = c
	}
	return conflicts
}
