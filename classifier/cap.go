package classifier

import (
	"cmp"
	"slices"

	"github.com/chaff/chaff/internal/store"
)

// A model that outgrows its size cap drops, in this order:
//
//  1. noise: documents whose features hardly any other has;
//  2. easy documents, which added the least weight, up to a part of all weight;
//  3. the oldest of all, after which the rest are learned afresh.
//
// The hardest documents are the odd and the mislabelled ones. Alone they make a
// worse model than as many picked at random, hence the third step.

// Parts of a model's budget, in percent.
const (
	tablePercent = 50 // for the counts once they are over smallTable, which bounds a refit's memory
	fairPercent  = 5  // for documents that are kept however easy, to calibrate on
	afterTrim    = 90 // what is filled after dropping, so that there is room to grow
	afterNoise   = 75 // if dropping noise leaves more than this filled, it was not the cause
)

const smallTable = 64 << 20

// easyPercent is the percentage of all weight that the easy documents hold.
const easyPercent = 10

// noisePercent is the percentage of a document's words that others must have too.
const noisePercent = 25

func percent(n, share int) int { return int(int64(n) * int64(share) / 100) }

// capping is what a refit knows of the size cap.
type capping struct {
	tombstones store.Tombstones
	dropped    int
	fairFrom   uint64
	exhausted  bool // there is nothing left to drop, so the cap gives way
}

func (f *refit) tableRoom() int {
	return max(percent(f.own.Budget(), tablePercent), min(f.own.Budget(), smallTable))
}

// makeRoom follows the i-th member, and keeps the counts within their share. It
// reports false if the refit has to start again with fewer members.
func (f *refit) makeRoom(i int) bool {
	room := f.tableRoom()
	if f.exhausted || f.own.TableSize() <= room {
		return true
	}
	if pruned := f.pruneTable(); pruned {
		return true
	}
	f.dropNoise(f.members[:i+1], func() bool { return false })
	if f.own.TableSize() <= percent(room, afterNoise) {
		return true
	}
	f.dropOldest(float64(i) / float64(len(f.members)))
	return false
}

// trim follows the last member. It reports false if the refit has to start again.
func (f *refit) trim() bool {
	own := f.own
	own.RecordsSize = 0
	for _, m := range f.members {
		own.RecordsSize += m.size()
	}
	size := func() int { return own.Size(own.RecordsSize + f.tombstones.Size()) }
	if f.exhausted || size() <= own.Budget() {
		return true
	}
	if own.Pruned { // no document can be taken back out of its counts
		f.dropOldest(float64(own.Budget()) / float64(size()))
		return false
	}
	done := func() bool { return size() <= percent(own.Budget(), afterTrim) }
	f.dropNoise(f.members, done)

	room := percent(own.Budget(), fairPercent)
	for _, m := range slices.Backward(f.members) {
		room -= m.size()
		if room < 0 && !done() {
			f.fairFrom = max(f.fairFrom, uint64(store.Prefix(m.Identity))+1)
			break
		}
	}
	f.drop(f.easy(), f.unlearn, done)
	if done() {
		f.sweep()
		return true
	}
	f.dropOldest(float64(own.Budget()) / float64(size()))
	return false
}

// easy returns the members that may go for being easy, the easiest first.
func (f *refit) easy() []*member {
	var easy []*member
	all := 0
	for _, m := range f.members {
		if m.label != "" && uint64(store.Prefix(m.Identity)) < f.fairFrom {
			easy, all = append(easy, m), all+m.weight()
		}
	}
	slices.SortStableFunc(easy, func(a, b *member) int { return cmp.Or(cmp.Compare(a.weight(), b.weight()), oldestFirst(a, b)) })
	left := percent(all, easyPercent)
	for i, m := range easy {
		left -= m.weight()
		if left < 0 {
			return easy[:i]
		}
	}
	return easy
}

func (f *refit) dropNoise(learned []*member, done func() bool) {
	noise := slices.DeleteFunc(slices.Clone(learned), func(m *member) bool { return m.label == "" || !f.isNoise(m) })
	slices.SortStableFunc(noise, oldestFirst)
	f.drop(noise, f.unlearn, done)
}

// dropOldest leaves a little less than a share of the members.
func (f *refit) dropOldest(share float64) {
	f.sweep()
	before := len(f.members)
	left, keep := before, percent(int(share*float64(before)), afterTrim)
	f.drop(slices.SortedStableFunc(slices.Values(f.members), oldestFirst), func(*member) { left-- }, func() bool { return left <= keep })
	f.sweep()
	f.exhausted = left == before
}

// unlearn takes a member back out of the counts.
func (f *refit) unlearn(m *member) {
	f.own.RecordsSize -= m.size()
	f.own.Count(&m.Record, -1)
	if m.Weighs() {
		f.own.AddWeights(&m.Record, f.load(f.packed(m)), -1)
	}
}

// sweep removes the members that have been dropped.
func (f *refit) sweep() {
	f.members = slices.DeleteFunc(f.members, func(m *member) bool { return m.label == "" })
}

// drop drops candidates, in their order, until done. It
// takes corrections only when no other document can go. A class that is down to
// half of an equal share of the documents is spared, and always keeps one.
func (f *refit) drop(candidates []*member, dropping func(*member), done func() bool) {
	left, total := make([]int, len(f.classes)), 0
	for _, m := range f.members {
		if m.label != "" {
			left[m.Class]++
			total++
		}
	}
	protected := func(m *member) bool { return m.label == "" || left[m.Class] <= max(1, total/len(left)/2) }
	ordinary := slices.ContainsFunc(f.members, func(m *member) bool { return m.Corrections == 0 && !protected(m) })
	// A class's share shrinks as documents go, so each round spares fewer.
	for before := -1; total != before; {
		before = total
		for _, m := range candidates {
			if done() {
				return
			}
			if !protected(m) && (m.Corrections == 0 || !ordinary) {
				dropping(m)
				f.tombstones.Add(m.Identity, m.label)
				m.label, m.Packed = "", nil
				left[m.Class]--
				total--
				f.dropped++
			}
		}
	}
}

// isNoise reports whether few of a document's words are ones that some other
// documents have too, but not most. A flood of random words surprises the model
// every time, and helps with nothing.
func (f *refit) isNoise(m *member) bool {
	weights := m.Weights[store.Body]
	if len(weights) == 0 {
		return false
	}
	own, all := int64(weights[0].Count()), int64(0) // the columns against classes come later
	for _, column := range f.own.Columns[store.Body][:len(f.classes)] {
		all += column.Weight
	}
	features := f.load(f.packed(m)).Counted(store.Body)
	cells := f.fromOwn.Gather(f.own, features)
	shared, sum := 0, int64(0)
	for i, c := range cells {
		if c.Column() < len(f.classes) {
			sum += int64(c.Count())
		}
		if i+1 == len(cells) || cells[i+1].Position() != c.Position() {
			if sum > own && 2*sum < all {
				shared++
			}
			sum = 0
		}
	}
	return shared < percent(len(features), noisePercent)
}
