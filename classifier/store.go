package classifier

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/chaff/chaff/internal/counts"
	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/internal/stored"
	"github.com/chaff/chaff/tokenize"
)

// Restore is for package models: it returns the model that an image and the
// changes after it describe, in a time that does not depend on the image's size.
func Restore(image *stored.Image, log []stored.Change) (m *Model, err error) {
	defer sealed.Recover(sealed.Arm(), &err)
	if err := Settings(image.Settings).validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if err := image.Table.Validate(); err != nil {
		return nil, err
	}
	st := newState(image)
	if !st.plausible() {
		sealed.Fail("its header contradicts itself")
	}
	rows := 0
	for _, c := range log {
		rows += c.Weighted() / 6 // four bytes each, and many are shared
	}
	if rows > 0 {
		st.changes = counts.NewMap(st.columns(), rows)
	}
	var buf tokenize.Features
	for _, c := range log {
		if c.Removed != nil {
			st.addRecord(c.Removed, &buf, -1)
		}
		if c.Added != nil {
			st.addRecord(c.Added, &buf, 1)
		}
		st.note(c)
	}
	if !st.plausible() {
		sealed.Fail("its log contradicts its header")
	}
	return modelOf(st), nil
}

// plausible checks what the rest of the package assumes of a summary.
func (st *state) plausible() bool {
	s := &st.summary
	ok := len(s.Classes) <= MaxClasses && s.Sharpness > 0 && s.Sharpness < 1000 && math.Abs(s.Shift) < 1000 &&
		st.image.Ledger.Records >= 0 && st.image.Ledger.Records <= st.image.Ledger.Data.Len()/8 &&
		s.LedgerSize >= 0 && int64(s.LedgerSize) <= int64(st.image.Ledger.Data.Len())+st.settings.MaxSize
	for i, c := range s.Classes {
		ok = ok && checkLabel(c.Name) == nil && c.Documents >= 0 && c.Documents <= math.MaxInt32 && (i == 0 || s.Classes[i-1].Name < c.Name)
	}
	for zone, columns := range s.Columns {
		ok = ok && len(columns) == st.method.columns(len(s.Classes)) && s.Extent.Vocabulary[zone] >= 0 &&
			!slices.ContainsFunc(columns, func(c stored.Column) bool { return c.Total < 0 || c.Weight < 0 })
	}
	return ok
}

// Stored is for package models: it returns the model as an image and the
// changes after it. With compact, the changes are folded into a new image.
func (m *Model) Stored(compact bool) (image *stored.Image, log []stored.Change, err error) {
	err = m.read(func(own, _ *state) error {
		if image, log = own.image, slices.Clip(own.log); compact {
			image, log = own.compacted(), nil
		}
		return nil
	})
	return image, log, err
}

// Check verifies every stored byte, and that the model's counts are the sum of
// its documents' weights.
func (m *Model) Check() error {
	return m.read(func(own, _ *state) error {
		own.image.Table.Data.All()
		own.image.Ledger.Data.All()
		if own.image.Exported {
			return nil
		}
		sum := newState(emptyImage(own.settings, namesOf(own.summary.Classes)))
		var buf tokenize.Features
		records := own.records()
		for i := range records {
			r := &records[i]
			if i > 0 && bytes.Compare(records[i-1].Identity[:], r.Identity[:]) >= 0 || own.find(r.Identity) == nil {
				sealed.Fail("its documents are out of order")
			}
			unpack(r.Packed, &buf)
			sum.addRecord(r, &buf, 1)
			sum.summary.LedgerSize += r.Size()
		}
		if !own.sameCounts(sum) {
			sealed.Fail("its counts are not the sum of its documents")
		}
		return nil
	})
}

// sameCounts compares st with a state that has its counts in changes alone,
// which it uses up.
func (st *state) sameCounts(sum *state) bool {
	a, b := &st.summary, &sum.summary
	same := a.Extent == b.Extent && a.LedgerSize == b.LedgerSize &&
		slices.Equal(a.Columns[tokenize.Body], b.Columns[tokenize.Body]) && slices.Equal(a.Columns[tokenize.Header], b.Columns[tokenize.Header]) &&
		slices.EqualFunc(a.Classes, b.Classes, func(a, b stored.Class) bool {
			a.AtRefit = 0
			return a == b
		})
	if !same || sum.changes == nil {
		return same && st.summary.Extent.Cells == 0
	}
	subtract := func(f tokenize.Feature, cells []counts.Cell) {
		if cells[len(cells)-1].Column() >= st.columns() {
			sealed.Fail("a count belongs to no class")
		}
		sum.changes.Add([]tokenize.Feature{f}, cells, -1)
	}
	st.image.Table.Each(subtract)
	if st.changes != nil {
		st.changes.Each(subtract)
	}
	return sum.changes.Cells() == 0
}
