package eval

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/mail"
)

// ErrFewSenders is the error of SenderFolds for documents that it cannot split.
var ErrFewSenders = errors.New("holding out senders needs mail, most of it with a From field, from two addresses or more: use ordinary folds")

// senderOf returns a message's From address in lower case, or "".
func senderOf(doc corpus.Document) string {
	var header mail.Header
	header.Parse(doc.Head())
	_, address := mail.SplitAddress(header.Get("from"))
	return string(bytes.ToLower(address))
}

// SenderFolds is Folds with all the mail of each From address in one part, so its
// figures say what happens to mail from someone new.
func (s *Set) SenderFolds(n int, seed uint64) (*Run, error) {
	copies, known := s.copies(seed), 0
	var groups [][]int
	groupOf := map[string]int{}
	for _, rows := range copies {
		sender := s.rows[rows[0]].sender
		i, seen := groupOf[sender]
		if !seen || sender == "" {
			i = len(groups)
			groupOf[sender] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], rows...)
		if sender != "" {
			known++
		}
	}
	if 2*known <= len(copies) || len(groups) < 2 {
		return nil, ErrFewSenders
	}
	return s.folds(Setup{Protocol: SenderFolds, Folds: n, Seed: seed, Duplicates: len(s.rows) - len(copies)}, groups, s.balance)
}

// balance returns each row's fold. Each group, from the largest down, goes to the
// fold that has the fewest documents of its first one's class.
func (s *Set) balance(groups [][]int, folds int) []int {
	slices.SortStableFunc(groups, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
	foldOf, sizes, all := make([]int, len(s.rows)), map[string][]int{}, make([]int, folds)
	for _, class := range s.classes {
		sizes[class] = make([]int, folds)
	}
	for _, group := range groups {
		size := sizes[s.rows[group[0]].label]
		fold := slices.MinFunc(upTo(folds), func(a, b int) int { return cmp.Or(cmp.Compare(size[a], size[b]), cmp.Compare(all[a], all[b])) })
		for _, i := range group {
			foldOf[i] = fold
			sizes[s.rows[i].label][fold]++
			all[fold]++
		}
	}
	return foldOf
}
