package classifier

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/ledger"
	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/internal/stored"
	"github.com/chaff/chaff/tokenize"
)

// Limits on classes.
const (
	MaxClasses   = 1000
	maxClassName = 200 // bytes
	MaxLabelSize = 200 // bytes
)

// ErrLabel is wrapped by the error for a label that cannot be a class.
var ErrLabel = errors.New("unusable label")

// A Report counts what learning did with the documents that it was given.
type Report struct {
	New   int
	Known int // already learned under that label, or given again
	Moved int // from another class
	Kept  int // under another label, which a correction gave them

	Reinforced bool       // a repeated correction added weight
	Conflicts  []Conflict // documents that a batch gave several labels
	Dropped    int        // documents forgotten to stay within the size cap
}

func checkLabel(label string) error {
	switch {
	case strings.TrimSpace(label) == "":
		return fmt.Errorf("%w: it is empty", ErrLabel)
	case strings.EqualFold(label, Unsure):
		return fmt.Errorf("%w: %q is the verdict for doubtful documents, so give the class another name", ErrLabel, label)
	case len(label) > maxClassName:
		return fmt.Errorf("%w: %.40q… is over %d bytes long", ErrLabel, label, maxClassName)
	case !utf8.ValidString(label) || strings.ContainsFunc(label, unicode.IsControl):
		return fmt.Errorf("%w: %q is not printable UTF-8", ErrLabel, label)
	}
	return nil
}

// write runs f as the only writer. Readers go on until f locks m.mu.
func (m *Model) write(f func(w *worker, own, base *state) error) (err error) {
	defer sealed.Recover(sealed.Arm(), &err)
	m.writing.Lock()
	defer m.writing.Unlock()
	if m.state.image.Exported {
		return ErrReadOnly
	}
	base := m.lockBase()
	defer m.unlockBase()
	w := m.worker()
	defer m.workers.Put(w)
	return f(w, m.state, base)
}

func (m *Model) install(image *stored.Image) {
	st := newState(image)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state = st
}

// Learn learns one document as a correction: its label is trusted fully, it
// gets a bounded extra weight until its verdict holds, and more if it is learned
// again, and no later batch can relabel it.
func (m *Model) Learn(label string, doc Document) (report Report, err error) {
	if err := checkLabel(label); err != nil {
		return report, err
	}
	if doc, err = m.Digest(doc); err != nil {
		return report, err
	}
	err = m.write(func(w *worker, own, base *state) error {
		d := doc.Digest
		if err := w.features.Unpack(d.Packed); err != nil {
			return err
		}
		old := own.find(d.Identity)
		r := &ledger.Record{Identity: d.Identity, Corrections: 1, Tokenizer: int32(d.Version), Sequence: own.summary.Sequence + 1, Packed: d.Packed}
		w.scorer.aim(own, base)
		before, _ := w.scorer.judge(&w.features, own, base, nil) // only a prior can fail it
		r.Missed = before.Label != label || before.LogOdds() < before.threshold-before.caution
		switch {
		case old == nil:
			report.New = 1
		case own.class(old).Name != label:
			report.Moved = 1
		default:
			if report.Known = 1; old.Corrections > 0 {
				r.Corrections, r.Missed = old.Corrections, old.Missed
			}
		}
		class, found := findClass(own.summary.Classes, label)
		if !found || !own.covers(base) || report.Known == 0 && own.dueForRefit(class, old) {
			f := newFit(w, own, base)
			f.put(member{Record: *r, label: label})
			return m.refit(f, &report)
		}
		r.Class = int32(class)
		l := learner{scorer: &w.scorer, own: own, base: base}
		if report.Known == 1 && old.Tokenizer == r.Tokenizer {
			report.Reinforced = m.repeat(&l, old, r.Missed, &w.features)
		} else {
			m.replace(&l, old, r, &w.features)
		}
		if own.size() <= own.budget() {
			return nil
		}
		return m.refit(newFit(w, own, base), &report)
	})
	if err != nil {
		return Report{}, err
	}
	return report, nil
}

// covers reports whether the state has all the classes of base, if there is one.
func (st *state) covers(base *state) bool {
	return base == nil || !slices.ContainsFunc(base.summary.Classes, func(c stored.Class) bool {
		_, found := findClass(st.summary.Classes, c.Name)
		return !found
	})
}

// dueForRefit reports whether one more document makes a class a tenth larger
// than at the last refit, or moving it from old empties another.
func (st *state) dueForRefit(class int, old *ledger.Record) bool {
	c := st.summary.Classes[class]
	return !st.method.textbook && 10*(c.Documents+1) >= 11*c.AtRefit ||
		old != nil && st.class(old).Documents == 1
}

// replace takes out one record and learns another. Either may be nil.
func (m *Model) replace(l *learner, old, r *ledger.Record, features *tokenize.Features) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if old != nil {
		var before tokenize.Features
		unpack(old.Packed, &before)
		l.own.measured(&before, func() { l.own.addRecord(old, new(tokenize.Features), -1) })
	}
	if r != nil {
		l.own.measured(features, func() {
			l.step(r, features)
			l.commit(r, features)
		}, func() { l.insist(r, features, r.Corrections) })
	}
	l.own.note(stored.Change{Removed: old, Added: r, Extent: l.own.summary.Extent})
}

// repeat corrects a document that already has its label, and reports whether
// that took more weight. The weight that it has stays, so that repeating a
// correction that holds changes no score.
func (m *Model) repeat(l *learner, old *ledger.Record, missed bool, features *tokenize.Features) (reinforced bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := *old
	if old.Corrections < maxCorrections {
		unpack(old.Packed, features)
		l.own.measured(features, func() { reinforced = l.insist(&r, features, 1) })
	}
	if reinforced || old.Corrections == 0 {
		r.Corrections, r.Missed = r.Corrections+1, missed
		l.own.count(old, -1)
		l.own.count(&r, 1)
		l.own.note(stored.Change{Removed: old, Added: &r, Extent: l.own.summary.Extent})
	}
	return reinforced
}

// measured runs steps that change the rows of features, and after each brings
// the extent up to date by counting those rows again.
func (st *state) measured(features *tokenize.Features, steps ...func()) {
	distinct := *features
	if st.method.textbook {
		for zone, list := range distinct {
			distinct[zone] = slices.Compact(slices.Sorted(slices.Values(list)))
		}
	}
	var table [tokenize.Zones][]counts.Cell
	for zone, list := range distinct {
		table[zone] = st.image.Table.Gather(nil, list)
	}
	count := func(e stored.Extent, sign int) stored.Extent {
		for zone, cells := range table {
			if st.changes != nil {
				cells = counts.Merge(nil, cells, st.changes.Gather(nil, distinct[zone]))
			}
			e.Vocabulary[zone] += sign * counts.Rows(cells)
			e.Cells += sign * len(cells)
		}
		return e
	}
	others := count(st.summary.Extent, -1)
	for _, step := range steps {
		step()
		st.summary.Extent = count(others, 1)
	}
}
