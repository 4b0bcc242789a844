package classifier

import (
	"fmt"
	"io"
	"slices"

	"github.com/chaff/chaff/internal/ledger"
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

	model   *Model
	members []member // in the order given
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
	return &Batch{
		model: &Model{core: &core{reading: m.reading}},
		index: map[tokenize.Identity]int{}, labels: map[string]string{},
	}
}

// Len returns the number of documents added, with repeats.
func (b *Batch) Len() int { return len(b.members) + len(b.repeats) }

// Add adds a document.
func (b *Batch) Add(label string, doc Document) error {
	if _, ok := b.labels[label]; !ok {
		if err := checkLabel(label); err != nil {
			return err
		}
		if len(b.labels) == MaxClasses {
			return errTooManyClasses()
		}
		b.labels[label] = label
	}
	label = b.labels[label]
	doc, err := b.model.Digest(doc)
	if err != nil {
		return err
	}
	d := doc.Digest
	if i, ok := b.index[d.Identity]; ok {
		b.repeats = append(b.repeats, repeat{i, label})
		return nil
	}
	m := member{label: label, Record: ledger.Record{Identity: d.Identity, Tokenizer: int32(d.Version), Sequence: uint64(b.Len())}}
	if b.Spill == nil || b.held < maxHeld {
		m.Packed, b.held = d.Packed, b.held+len(d.Packed)
	} else {
		m.spillAt = b.spilled
		m.spillSize, err = b.Spill.Write(d.Packed)
		if b.spilled += int64(m.spillSize); err != nil {
			return err
		}
	}
	b.index[d.Identity], b.members = len(b.members), append(b.members, m)
	return nil
}

func errTooManyClasses() error {
	return fmt.Errorf("%w: a model can have at most %d classes", ErrLabel, MaxClasses)
}

// conflicts finds the members that were given several labels.
func (b *Batch) conflicts() map[int]Conflict {
	conflicts := map[int]Conflict{}
	for _, r := range b.repeats {
		if first := &b.members[r.member]; r.label != first.label && conflicts[r.member].Labels == nil {
			conflicts[r.member] = Conflict{Index: int(first.Sequence), Labels: map[string]int{first.label: 1}}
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
	if b.model.reading != m.reading {
		return report, fmt.Errorf("the batch was read with the settings %+v, but the model's are %+v", b.model.reading, m.reading)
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
	err = m.write(func(w *worker, own, base *state) error {
		f := newFit(w, own, base)
		f.spill = b.Spill
		for i, next := range b.members {
			if c, ok := conflicts[i]; ok {
				next.label = c.Label
			}
			if next.label != "" && report.admit(&next, own) {
				next.Sequence += own.summary.Sequence + 1
				f.put(next)
			}
		}
		if len(f.added) == 0 {
			return nil
		}
		return m.refit(f, &report)
	})
	if err != nil {
		return Report{}, err
	}
	return report, nil
}

// admit counts a batch's document, and reports whether it changes the model.
func (r *Report) admit(next *member, own *state) bool {
	old := own.find(next.Identity)
	switch {
	case old == nil:
		r.New++
		return true
	case own.class(old).Name == next.label:
		r.Known++
	case old.Corrections == 0:
		r.Moved++
		return true
	default:
		r.Kept++
	}
	next.label, next.Corrections, next.Missed = own.class(old).Name, old.Corrections, old.Missed
	return old.Tokenizer < next.Tokenizer
}
