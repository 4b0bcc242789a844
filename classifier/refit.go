package classifier

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/ledger"
	"github.com/chaff/chaff/internal/stored"
	"github.com/chaff/chaff/tokenize"
)

// A member is a document in a refit.
type member struct {
	ledger.Record
	label     string // empty once it is left out
	spillAt   int64  // where its features are, if not in Packed
	spillSize int
}

func (m *member) size() int { return m.Size() + m.spillSize }

// A fit learns a model's documents afresh, with some added, changed or left
// out. It reads the old state and builds a new one, so readers never wait.
type fit struct {
	learner
	old      *state
	settings Settings
	added    []member
	relabel  func(r *ledger.Record, label string) string // of old documents; may be nil

	members  []member
	features *tokenize.Features
	spill    io.ReaderAt
	buf      []byte
	err      error // of reading spill
}

func newFit(w *worker, own, base *state) *fit {
	return &fit{learner: learner{scorer: &w.scorer, base: base}, old: own, settings: own.settings, features: &w.features}
}

// put adds a document, in place of any with the same identity.
func (f *fit) put(m member) { f.added = append(f.added, m) }

// refit runs f and makes its result the model.
func (m *Model) refit(f *fit, report *Report) error {
	if err := f.enrol(); err != nil {
		return err
	}
	f.learnAll()
	image, err := f.image()
	if err != nil {
		return err
	}
	report.Dropped = image.Summary.Dropped - f.old.summary.Dropped
	m.install(image)
	return nil
}

// enrol lists the members in order of identity, and makes the empty state.
func (f *fit) enrol() error {
	order := func(a, b *tokenize.Identity) int { return bytes.Compare(a[:], b[:]) }
	added := make([]*member, len(f.added))
	for i := range added {
		added[i] = &f.added[i]
	}
	slices.SortFunc(added, func(a, b *member) int { return order(&a.Identity, &b.Identity) })
	old := f.old.records()
	f.members = make([]member, 0, len(old)+len(added))
	for i := range old {
		r := &old[i]
		for len(added) > 0 && order(&added[0].Identity, &r.Identity) < 0 {
			f.members, added = append(f.members, *added[0]), added[1:]
		}
		label := f.old.class(r).Name
		if f.relabel != nil {
			label = f.relabel(r, label)
		}
		if label != "" && (len(added) == 0 || added[0].Identity != r.Identity) {
			f.members = append(f.members, member{Record: *r, label: label})
		}
	}
	for _, m := range added {
		f.members = append(f.members, *m)
	}
	f.added = nil

	index, sequence := map[string]int32{}, f.old.summary.Sequence
	for i := range f.members {
		index[f.members[i].label], sequence = 0, max(sequence, f.members[i].Sequence)
	}
	if f.base != nil {
		for _, c := range f.base.summary.Classes {
			index[c.Name] = 0
		}
	}
	if len(index) > MaxClasses {
		return errTooManyClasses()
	}
	names := slices.Sorted(maps.Keys(index))
	for i, name := range names {
		index[name] = int32(i)
	}
	for i := range f.members {
		f.members[i].Class, f.members[i].Weights = index[f.members[i].label], [tokenize.Zones][]counts.Cell{}
	}
	f.own = newState(emptyImage(f.settings, names))
	f.own.summary.Sequence, f.own.summary.Refitted, f.own.summary.Dropped = sequence, sequence, f.old.summary.Dropped
	return nil
}

// packed returns a member's features, which may be valid only until the next call.
func (f *fit) packed(m *member) []byte {
	if m.spillSize == 0 {
		return m.Packed
	}
	f.buf = slices.Grow(f.buf[:0], m.spillSize)[:m.spillSize]
	if n, err := f.spill.ReadAt(f.buf, m.spillAt); n < len(f.buf) {
		f.err = cmp.Or(f.err, fmt.Errorf("reading back the batch: %w", err))
		clear(f.buf) // which unpacks as no features
	}
	return f.buf
}

func (f *fit) load(m *member) *tokenize.Features {
	unpack(f.packed(m), f.features)
	return f.features
}

// learnAll takes each member's step, calibrates, renews the corrections, and
// keeps to the size cap throughout.
func (f *fit) learnAll() {
	// About one feature in twelve is new, which saves growing the counts often.
	size := 0
	for i := range f.members {
		size += len(f.members[i].Packed) + f.members[i].spillSize
	}
	f.own.changes = counts.NewMap(f.own.columns(), min(size/4/12, f.own.tableBudget()/32))

	var sample calibration
	// The later documents met a model most like the final one.
	sampleFrom := max(len(f.members)/4, len(f.members)-calibrationSize)
	for i := range f.members {
		m := &f.members[i]
		features := f.load(m)
		f.step(&m.Record, features)
		if i >= sampleFrom && !f.method.textbook {
			sample.add(f.scorer, int(m.Class))
		}
		f.commit(&m.Record, features)
		if m.Weighs() && f.own.tableSize() > f.own.tableBudget() {
			f.shrinkTable(f.members[:i+1])
		}
	}

	summary := &f.own.summary
	if old := &f.old.summary; old.Dropped > 0 && len(old.Classes) == len(summary.Classes) {
		// The cap has kept the hard documents, which would make the fit timid.
		summary.Sharpness, summary.Shift = old.Sharpness, old.Shift
	} else {
		summary.Sharpness, summary.Shift = sample.fit(&f.own.method)
	}

	var corrected []*member
	for i := range f.members {
		if m := &f.members[i]; m.Corrections > 0 && m.label != "" {
			corrected = append(corrected, m)
		}
	}
	// The latest correction has the last word.
	slices.SortFunc(corrected, func(a, b *member) int { return cmp.Compare(a.Sequence, b.Sequence) })
	for _, m := range corrected {
		f.insist(&m.Record, f.load(m), m.Corrections)
	}
	f.shrinkModel()
}

// image returns the result.
func (f *fit) image() (*stored.Image, error) {
	summary := &f.own.summary
	for i := range summary.Classes {
		summary.Classes[i].AtRefit = summary.Classes[i].Documents
	}
	for _, columns := range summary.Columns {
		// Half of a count's range is left for learning until the next refit.
		if slices.ContainsFunc(columns, func(c stored.Column) bool { return c.Weight > math.MaxInt32/2 }) {
			return nil, errors.New("the model has too many documents to count: lower its size cap")
		}
	}
	f.members = slices.DeleteFunc(f.members, func(m member) bool { return m.label == "" })
	image := f.own.compacted()
	f.own, f.layers = nil, nil // frees the working counts
	image.Ledger = ledger.Build(len(f.members), image.Summary.LedgerSize, func(i int) *ledger.Record {
		r := f.members[i].Record
		r.Packed = f.packed(&f.members[i])
		return &r
	})
	return image, f.err
}
