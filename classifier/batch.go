package classifier

import (
	"fmt"
	"io"
	"slices"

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
	labels  store.Spellings
	classes map[string]bool // the keys of the labels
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
	return &Batch{reader: reader, index: map[tokenize.Identity]int{}, labels: store.Spellings{}, classes: map[string]bool{}}
}

// Len returns the number of documents added, with repeats.
func (b *Batch) Len() int { return len(b.members) + len(b.repeats) }

// Add adds a document. Of several texts under one ID, the last counts. Labels match
// in any letter case, and a new class is spelled as most of its documents have it.
func (b *Batch) Add(label string, doc Document) error { return b.add(label, doc, false) }

func (b *Batch) add(label string, doc Document, presumed bool) error {
	if err := b.countLabel(label); err != nil {
		return err
	}
	doc, err := b.reader.Digest(doc)
	if err != nil {
		return err
	}
	m := newMember(label, doc.Digest)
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

// countLabel counts a label, unless it cannot be a class.
func (b *Batch) countLabel(label string) error {
	if b.labels[label] == 0 {
		if err := store.CheckLabel(label); err != nil {
			return err
		}
		key := store.LabelKey(label)
		if !b.classes[key] && len(b.classes) == MaxClasses {
			return errTooManyClasses()
		}
		b.classes[key] = true
	}
	b.labels[label]++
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

// settle returns a copy of the members, each with the name of its class among a
// model's, or with none if its labels tie. It reports the repeats.
func (b *Batch) settle(classes []string, report *Report) []member {
	classOf, members := b.labels.Classes(classes), slices.Clone(b.members)
	for i := range members {
		members[i].label = classOf[members[i].label]
	}
	conflicts := b.conflicts(classOf)
	for i, c := range conflicts {
		members[i].label = c.Label
		report.Conflicts = append(report.Conflicts, c)
	}
	slices.SortFunc(report.Conflicts, func(a, b Conflict) int { return a.Index - b.Index })
	for _, r := range b.repeats {
		if members[r.member].label != "" {
			report.Known++
		}
	}
	return members
}

// conflicts finds the members that were given the labels of several classes.
func (b *Batch) conflicts(classOf map[string]string) map[int]Conflict {
	conflicts := map[int]Conflict{}
	for _, r := range b.repeats {
		if first := classOf[b.members[r.member].label]; classOf[r.label] != first && conflicts[r.member].Labels == nil {
			conflicts[r.member] = Conflict{Index: b.places[r.member], Labels: map[string]int{first: 1}}
		}
	}
	for _, r := range b.repeats {
		if c, ok := conflicts[r.member]; ok {
			c.Labels[classOf[r.label]]++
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
