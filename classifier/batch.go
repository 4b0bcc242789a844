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
	labels  map[string]string
	repeats []repeat
	held    int
	spilled int64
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
func (b *Batch) Add(label string, doc Document) error {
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
	if m.named && !m.bare {
		m.label = b.members[i].label
		b.members[i] = m
	}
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

// Train learns a batch, whole or not at all. A document that is known changes
// nothing; under another label it moves, unless a correction gave it its own.
// If anything changed, all documents are learned afresh, so that the result
// depends on the set of documents and not on how they came.
func (m *Model) Train(b *Batch) (report Report, err error) {
	if ours, theirs := m.Settings().reading(), b.reader.Settings().reading(); ours != theirs {
		return report, fmt.Errorf("the batch was read with the settings %+v, but the model's are %+v", theirs, ours)
	}
	conflicts := b.conflicts()
	for _, c := range conflicts {
		report.Conflicts = append(report.Conflicts, c)
	}
	slices.SortFunc(report.Conflicts, func(a, b Conflict) int { return a.Index - b.Index })
	for _, r := range b.repeats {
		if c, ok := conflicts[r.member]; !ok || c.Label != "" {
			report.Known++
		}
	}
	members := slices.Clone(b.members)
	for i, c := range conflicts {
		members[i].label = c.Label
	}
	if err := m.write(func(l *learner) error { return l.train(members, b.Spill, &report) }); err != nil {
		return Report{}, err
	}
	return report, nil
}

func (l *learner) train(members []member, spill io.ReaderAt, report *Report) error {
	e, reader, tombstones := edit{spill: spill}, spillReader{spill: spill}, l.own.Tombstones()
	for i := range members {
		next := &members[i]
		if next.label == "" {
			continue
		}
		old := l.own.Find(next.Identity)
		var packed []byte
		if next.named {
			packed = reader.packed(next)
		}
		updated := next.succeeds(old, packed)
		next.Sequence = l.own.Sequence + 1
		relabelled := false
		switch {
		case old == nil && tombstones.Has(next.Identity, next.label):
			report.Skipped++
		case old == nil:
			report.New++
			relabelled = true
		case l.own.Class(old).Name == next.label:
			report.Known++
		case old.Corrections == 0:
			report.Moved++
			relabelled = true
		default:
			report.Kept++
		}
		if updated {
			report.Updated++
		}
		if updated && !relabelled {
			next.label, next.Corrections, next.Missed, next.Sequence = l.own.Class(old).Name, old.Corrections, old.Missed, old.Sequence
		}
		if updated || relabelled {
			e.put(next, old)
		}
	}
	if len(e.added) == 0 || reader.err != nil {
		return reader.err
	}
	return l.refit(e, report)
}
