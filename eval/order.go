package eval

import (
	"bytes"
	"cmp"
	"slices"
	"time"
)

// An Order is the sequence in which the online protocol takes documents.
type Order string

// The orders.
const (
	AsGiven  Order = "given"    // that of an index or a table
	ByDate   Order = "date"     // that in which the mail arrived
	Shuffled Order = "shuffled" // at random, from a seed
)

// naturalOrder returns the order that the documents most likely came in.
func (s *Set) naturalOrder() Order {
	ordered, dated, mixed := 0, 0, false
	for i, r := range s.rows {
		if r.ordered {
			ordered++
		}
		if !r.date.IsZero() {
			dated++
		}
		mixed = mixed || i > 0 && r.place == s.rows[i-1].place && r.label != s.rows[i-1].label
	}
	switch {
	case ordered == len(s.rows) && mixed: // a table for each class orders no class against another
		return AsGiven
	case 2*dated > len(s.rows):
		return ByDate
	}
	return Shuffled
}

// sequence returns the rows' indexes in an order.
func (s *Set) sequence(order Order, seed uint64) []int {
	indexes := upTo(len(s.rows))
	switch order {
	case Shuffled:
		shuffle(indexes, seed)
	case ByDate:
		dates := s.dates()
		slices.SortStableFunc(indexes, func(a, b int) int { return dates[a].Compare(dates[b]) })
	}
	return indexes
}

func upTo(n int) []int {
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

// dates gives a message that has no date that of the one before it.
func (s *Set) dates() []time.Time {
	dates := make([]time.Time, len(s.rows))
	for i, r := range s.rows {
		dates[i] = r.date
		if r.date.IsZero() && i > 0 && r.label == s.rows[i-1].label {
			dates[i] = dates[i-1]
		}
	}
	return dates
}

func shuffle[T int | []int](list []T, seed uint64) {
	seeded(seed).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

// inBlocks reports whether a sequence has its classes mostly one after another:
// the label changes less than a tenth as often as it would by chance.
func (s *Set) inBlocks(sequence []int) bool {
	changes, n := 0, float64(len(sequence))
	for i := 1; i < len(sequence); i++ {
		if s.rows[sequence[i]].label != s.rows[sequence[i-1]].label {
			changes++
		}
	}
	byChance := n
	for _, class := range s.classes {
		size := float64(s.sample.of(class).offered)
		byChance -= size * size / n
	}
	return 10*float64(changes) < byChance
}

// copies returns the indexes of each distinct document's rows. The documents
// are in a random order that does not depend on that of the input.
func (s *Set) copies(seed uint64) [][]int {
	indexes := upTo(len(s.rows))
	slices.SortFunc(indexes, func(a, b int) int {
		x, y := s.rows[a].identity(), s.rows[b].identity()
		return cmp.Or(bytes.Compare(x[:], y[:]), cmp.Compare(s.rows[a].label, s.rows[b].label))
	})
	var groups [][]int
	for start, end := 0, 1; end <= len(indexes); end++ {
		if end == len(indexes) || s.rows[indexes[end]].identity() != s.rows[indexes[start]].identity() {
			groups, start = append(groups, indexes[start:end]), end
		}
	}
	shuffle(groups, seed)
	return groups
}

// deal returns each row's fold. The distinct documents of one class after
// another are dealt round the folds like cards, each with all its copies.
func (s *Set) deal(copies [][]int, folds int) []int {
	slices.SortStableFunc(copies, func(a, b []int) int { return cmp.Compare(s.rows[a[0]].label, s.rows[b[0]].label) })
	foldOf := make([]int, len(s.rows))
	for n, group := range copies {
		for _, i := range group {
			foldOf[i] = n % folds
		}
	}
	return foldOf
}
