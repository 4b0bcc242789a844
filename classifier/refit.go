package classifier

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// An edit says how the documents of a refit differ from the model's.
type edit struct {
	added   []*member
	removed map[store.Identity]*store.Record
	renamed map[string]string // classes; an empty name removes one
	spill   io.ReaderAt       // has the readings of the added members that lack them

	// brief asks for one pass and no trials, at about half the cost, which is enough
	// to give a small class its place. A whole refit is then still to come.
	brief bool
}

// put adds a document, in place of old unless that is nil.
func (e *edit) put(m *member, old *store.Record) {
	e.added = append(e.added, m)
	if old != nil {
		e.remove(old)
	}
}

func (e *edit) remove(r *store.Record) {
	if e.removed == nil {
		e.removed = map[store.Identity]*store.Record{}
	}
	e.removed[r.Identity] = r
}

// A refit learns a model's documents afresh. It reads the old state and builds a
// new one, so readers never wait.
type refit struct {
	*learner
	spillReader
	old     *store.State
	last    store.Summary // of the latest calibration
	members []*member     // in order of identity
	classes []string
	round   round
	brief   bool
	capping
}

// refit applies an edit to the learner's own state, and makes the result the model.
func (l *learner) refit(e edit, report *Report) error {
	l.own.Verify() // damage is never passed over in silence, even where nothing is read
	f := refit{learner: l, spillReader: spillReader{spill: e.spill}, old: l.own, last: l.own.Summary, brief: e.brief}
	f.tombstones, f.dropped, f.fairFrom = f.old.Tombstones(), f.old.Dropped, f.old.FairFrom
	if err := f.list(e); err != nil {
		return err
	}
	for !f.learnAll() { // the size cap has dropped some, so the rest start again
	}
	state, err := f.seal()
	if err == nil {
		report.Dropped = f.dropped - f.old.Dropped
		l.model.Install(state)
	}
	return err
}

// list fills in the members and their classes.
func (f *refit) list(e edit) error {
	records := f.old.Records()
	kept := make([]member, len(records))
	f.members = e.added
	for i, r := range records {
		label := f.old.Class(&r).Name
		if to, ok := e.renamed[label]; ok {
			label = to
		}
		if label != "" && e.removed[r.Identity] == nil {
			kept[i] = member{Record: r, label: label}
			f.members = append(f.members, &kept[i])
		}
	}
	slices.SortFunc(f.members, func(a, b *member) int { return store.CompareIdentities(a.Identity, b.Identity) })

	index := map[string]int32{}
	for _, m := range f.members {
		index[m.label] = 0
	}
	if f.base != nil {
		for _, c := range f.base.Classes {
			index[c.Name] = 0
		}
	}
	if len(index) > MaxClasses {
		return errTooManyClasses()
	}
	f.classes = slices.Sorted(maps.Keys(index))
	for i, name := range f.classes {
		index[name] = int32(i)
	}
	for _, m := range f.members {
		m.Class = index[m.label]
	}
	return nil
}

// currentPercent is the percentage of each class's documents that must have a kind
// of feature before it is counted. Otherwise the kind would stand for whichever
// class was learned last.
const currentPercent = 90

// readingVersion returns the latest version whose kinds of feature can be counted.
func (f *refit) readingVersion() int {
	version := tokenize.Version
	if f.base != nil {
		version = min(version, f.base.Reading)
	}
	for ; version > 1; version-- {
		surplus := make([]int, len(f.classes))
		for _, m := range f.members {
			surplus[m.Class] -= currentPercent
			if int(m.Reading) >= version {
				surplus[m.Class] += 100
			}
		}
		if !slices.ContainsFunc(surplus, func(n int) bool { return n < 0 }) {
			break
		}
	}
	return version
}

// start gives the learner a state with no documents.
func (f *refit) start() {
	version, method, settings := f.readingVersion(), f.old.Method, settingsOf(f.old.Settings)
	if version == tokenize.Version {
		switch {
		case settings.Smoothing != 0 || f.base != nil || len(f.classes) < 2:
		case f.brief:
			settings.Smoothing = method.Smoothing
		default:
			settings.Smoothing = f.chooseSmoothing()
		}
		method = methodFor(settings)
	}
	own := f.emptyState(method, f.members)
	own.Reading, own.Sequence = version, f.old.Sequence
	for _, m := range f.members {
		own.Sequence = max(own.Sequence, m.Sequence)
	}
	own.Refitted = own.Sequence
	if f.brief {
		own.Pending = f.old.Pending + 1
	}
	own.CopyNotes(f.old)
	f.use(own, f.base)
}

// emptyState returns a state with room for the counts of some members.
func (f *refit) emptyState(method store.Method, members []*member) *store.State {
	const bytesPerNewFeature, bytesPerRow = 48, 64 // which saves growing the counts often
	own := store.NewState(f.old.Settings, method, f.classes, min(readingSize(members)/bytesPerNewFeature, f.old.Budget()/bytesPerRow))
	own.Reading = tokenize.Version
	return own
}

// learnAll learns each member, calibrates, and renews the corrections. It reports
// false if members had to be dropped that the others' weights depend on.
func (f *refit) learnAll() bool {
	f.start()
	var sample, fair calibration
	// The later documents met a model most like the final one.
	sampleFrom, passes := max(len(f.members)/warmUpDivisor, len(f.members)-calibrationSize), f.passes()
	fits := f.learnEach(f.members, passes, func(first int, round []*member) bool {
		for i, m := range round {
			m.Weights = f.round.weights[i]
			if scores := f.round.scores[i]; first+i >= sampleFrom && len(scores) > 0 {
				sample.add(scores, int(m.Class))
				if uint64(store.Prefix(m.Identity)) >= f.fairFrom {
					fair.add(scores, int(m.Class))
				}
			}
		}
		return f.makeRoom(first + len(round) - 1)
	})
	if !fits {
		return false
	}
	f.sweep()
	for pass := 1; pass < passes; pass++ {
		f.furtherPass(pass, passes)
	}
	f.pruneTable()

	// Where the cap has left only a small sample, the last fit is the best guess.
	if f.fairFrom > 0 && len(f.last.Classes) == len(f.classes) {
		f.own.Sharpness, f.own.Shift = f.last.Sharpness, f.last.Shift
	}
	f.own.Sharpness, f.own.Shift = fair.fit(&f.Method, f.own.Sharpness, f.own.Shift)
	if spam, ok := f.own.Classes.Find(Spam); ok {
		f.own.Caution = cautionFor(sample.mistaken(spam, f.own.Sharpness, f.own.Shift), f.own.Sharpness)
	}
	f.last = f.own.Summary

	corrected := slices.DeleteFunc(slices.Clone(f.members), func(m *member) bool { return m.Corrections == 0 })
	slices.SortStableFunc(corrected, oldestFirst) // the latest has the last word
	f.takesDense = f.isText()
	for _, m := range corrected {
		f.reinforce(&m.Record, f.load(f.packed(m)), m.Corrections)
	}
	return f.trim()
}

func oldestFirst(a, b *member) int { return cmp.Compare(a.Sequence, b.Sequence) }

// seal returns the result.
func (f *refit) seal() (*store.State, error) {
	own := f.own
	own.Dropped, own.FairFrom = f.dropped, f.fairFrom
	for i := range own.Classes {
		own.Classes[i].AtRefit = own.Classes[i].Documents
	}
	for _, columns := range own.Columns {
		// Half of a count's range is left for learning until the next refit.
		if slices.ContainsFunc(columns, func(c store.Column) bool { return c.Weight > math.MaxInt32/2 }) {
			return nil, errors.New("the model has too many documents to count: lower its size cap")
		}
	}
	var r store.Record
	state := own.Seal(len(f.members), func(i int) *store.Record {
		r = f.members[i].Record
		r.Packed = f.packed(f.members[i])
		return &r
	}, f.tombstones)
	return state, f.err
}

// A spillReader reads back what a batch has spilled, and keeps the first error.
type spillReader struct {
	spill io.ReaderAt
	buf   []byte
	err   error
}

// packed returns a member's reading, which may be valid only until the next call.
func (s *spillReader) packed(m *member) []byte {
	if m.spillSize == 0 {
		return m.Packed
	}
	s.buf = slices.Grow(s.buf[:0], m.spillSize)[:m.spillSize]
	if n, err := s.spill.ReadAt(s.buf, m.spillAt); n < len(s.buf) {
		s.err = cmp.Or(s.err, fmt.Errorf("reading back the batch: %w", err))
		clear(s.buf) // which unpacks as no features
	}
	return s.buf
}
