package store

import (
	"math"
	"slices"
)

// plausible checks what the classifier assumes of a head, and the shapes of the
// sections, in a time that does not depend on their size.
func (s *State) plausible() bool {
	ok := s.image.plausible() && (s.checkpoint.table.data.Len() == 0 || s.checkpoint.plausible()) &&
		s.Method.plausible() && s.Smoothing() >= 1.0/maxConstant && s.Smoothing() <= maxConstant &&
		inRange(s.Sharpness) && math.Abs(s.Shift) < maxConstant && s.Caution >= 0 && s.Caution < maxConstant &&
		s.Extent.Notes <= math.MaxInt32 && s.RecordsSize >= 0 && int64(s.RecordsSize) <= int64(s.image.ledger.data.Len())+s.Settings.MaxSize
	for i, c := range s.Classes {
		ok = ok && CheckLabel(c.Name) == nil && c.Documents >= 0 && c.Documents <= math.MaxInt32 && (i == 0 || s.Classes[i-1].Name < c.Name)
	}
	for zone, columns := range s.Columns {
		ok = ok && len(columns) == s.Width() && s.Extent.Vocabulary[zone] >= 0 &&
			!slices.ContainsFunc(columns, func(c Column) bool { return c.Total < 0 || c.Weight < 0 })
	}
	return ok
}

func (i *image) plausible() bool {
	l, size := &i.ledger, i.ledger.data.Len()
	return i.table.plausible() && l.records <= size/indexEntrySize && l.senders <= l.records &&
		l.tombstones <= size/tombstoneSize && l.notes <= size/noteSize
}

// maxConstant bounds the numbers that enter a score, which keeps it finite.
const maxConstant = 1000

func inRange(x float64) bool { return x >= 1.0/maxConstant && x < maxConstant }

func (m *Method) plausible() bool {
	ok := inRange(m.Unit) && (m.HeaderBound == 0 || inRange(m.HeaderBound)) && inRange(m.Sharpness) && inRange(m.HeaderWeight) && inRange(m.ViewMargin)
	for _, x := range [...]float64{m.TraitWeight, m.SenderCredit, m.Margin} {
		ok = ok && x >= 0 && x < maxConstant
	}
	for _, share := range [...]float64{m.Unknown, m.Other, m.Share, m.Uneven, m.Noise, m.Joint, m.Growth, m.Length, m.Outliers, m.Slack, m.Decay} {
		ok = ok && share >= 0 && share <= 1
	}
	for _, z := range m.Zones {
		ok = ok && inRange(z.Gain) && inRange(z.Offset) && inRange(z.Smoothing)
	}
	return ok
}

// Verify reads every stored byte.
func (s *State) Verify() {
	s.image.verify()
	s.checkpoint.verify()
}

func (i *image) verify() {
	i.table.data.All()
	i.ledger.data.All()
}

// Check is Verify, and also checks that the counts are the sum of the
// documents' weights or, if they were pruned, that none exceeds that sum.
func (s *State) Check() {
	s.Verify()
	if s.Exported {
		return
	}
	sum := NewState(s.Settings, s.Method, s.Classes.Names(), 1)
	sum.Reading = s.Reading
	sum.CopyNotes(s)
	var buf Reading
	records := s.Records()
	for i := range records {
		r := &records[i]
		if i > 0 && CompareIdentities(records[i-1].Identity, r.Identity) >= 0 || s.Find(r.Identity) == nil {
			Fail("its documents are out of order")
		}
		buf.Load(r.Packed)
		sum.replay(r, &buf, 1)
		sum.RecordsSize += r.Size()
	}
	if !s.sameCounts(sum) {
		Fail("its counts are not the sum of its documents")
	}
}

// sameCounts compares s with a state that has its counts in changes alone,
// which it uses up.
func (s *State) sameCounts(sum *State) bool {
	same := (s.Extent == sum.Extent || s.Pruned) && s.RecordsSize == sum.RecordsSize &&
		slices.EqualFunc(s.Columns[:], sum.Columns[:], slices.Equal) &&
		slices.EqualFunc(s.Classes, sum.Classes, func(a, b Class) bool {
			a.AtRefit = 0
			return a == b
		})
	subtract := func(_ int, f Feature, cells []Cell) {
		if slices.ContainsFunc(cells, func(c Cell) bool { return c.Column() >= s.Width() }) {
			Fail("a count belongs to no class")
		}
		sum.changes.Add([]Feature{f}, cells, -1)
	}
	for _, m := range s.matrices() {
		m.Each(1, subtract)
	}
	sum.changes.Each(1, func(_ int, _ Feature, lacking []Cell) {
		same = same && s.Pruned && !slices.ContainsFunc(lacking, func(c Cell) bool { return c.Count() < 0 })
	})
	return same
}
