package eval

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

// A Protocol is a way to keep a model from being scored on what it has learned.
type Protocol string

// The protocols, each named after the method of Set that runs it.
const (
	Online      Protocol = "online"
	Folds       Protocol = "folds"
	SenderFolds Protocol = "sender folds"
	Test        Protocol = "test"
	Model       Protocol = "model"
)

// A Setup says how a Run was made.
type Setup struct {
	Protocol Protocol      `json:"protocol"`
	Order    Order         `json:"order,omitempty"`   // Online
	Folds    int           `json:"folds,omitempty"`   // Folds and SenderFolds
	Trained  int           `json:"trained,omitempty"` // Test and Model: the documents learned
	Seed     uint64        `json:"seed"`
	Kind     tokenize.Kind `json:"kind"`
	Method   string        `json:"method"`
	Language string        `json:"language,omitempty"`

	Documents int `json:"documents"` // that were scored

	// Duplicates counts the scored documents that repeat an earlier one or,
	// under Test and Model, one that was learned.
	Duplicates int `json:"duplicates"`

	// Notes are sentences on what may make the figures misleading.
	Notes []string `json:"notes,omitempty"`
}

// Summary describes the setup in a sentence.
func (s Setup) Summary() string {
	var how string
	switch {
	case s.Protocol == Folds:
		how = fmt.Sprintf("in %d folds (seed %d)", s.Folds, s.Seed)
	case s.Protocol == SenderFolds:
		how = fmt.Sprintf("in %d folds of whole senders (seed %d)", s.Folds, s.Seed)
	case s.Protocol == Test:
		how = fmt.Sprintf("after learning %d others", s.Trained)
	case s.Protocol == Model:
		how = fmt.Sprintf("with a model that has learned %d", s.Trained)
	case s.Order == AsGiven:
		how = "online, in the order given"
	case s.Order == ByDate:
		how = "online, in order of date"
	default:
		how = fmt.Sprintf("online, shuffled (seed %d)", s.Seed)
	}
	stemmed := ""
	if s.Language != "" {
		stemmed = ", stemmed as " + s.Language
	}
	return fmt.Sprintf("Scored %d documents %s, as %s by the %s method%s.", s.Documents, how, s.Kind, s.Method, stemmed)
}

// A Run is the outcome of a protocol.
type Run struct {
	Setup
	Classes []string // of the documents learned or scored, sorted
	Scores  []Score  // one for each scored document, in input order

	// BySender, if the caller sets it, is a run of SenderFolds to show beside this one.
	BySender *Run

	learned, scored *Set              // under Model, the same documents
	sequence        []int             // Online: the order of the rows
	model           *classifier.Model // the last, or that of one fold
	smoothing       float64           // Tune: that of the model
}

func newRun(setup Setup, learned, scored *Set, known []string) *Run {
	setup.Kind, setup.Method, setup.Language = learned.settings.Kind, learned.settings.Method, learned.settings.Language
	setup.Documents = len(scored.rows)
	classes := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, scored.classes))))
	return &Run{Setup: setup, Classes: classes, Scores: make([]Score, len(scored.rows)), learned: learned, scored: scored}
}

// countAmong counts the documents that are also in rows.
func (s *Set) countAmong(rows []*row) (n int) {
	seen := map[tokenize.Identity]bool{}
	for _, r := range rows {
		seen[r.identity()] = true
	}
	for _, r := range s.rows {
		if seen[r.identity()] {
			n++
		}
	}
	return n
}

// noteDuplicates notes the repeats among the scored rows, and warns if they
// are more than one in a hundred.
func (r *Run) noteDuplicates(n int, of string) {
	r.Duplicates = n
	if 100*r.Duplicates > r.Documents {
		r.Notes = append(r.Notes, fmt.Sprintf("%d of the scored documents repeat %s, which flatters the figures.", r.Duplicates, of))
	}
}

// Online classifies each document and then learns it, as for a user who
// confirms or corrects every verdict. All are scored, the first ones too.
//
// An empty order stands for AsGiven if the documents are those of indexes or
// tables, else ByDate if most are mail with a date, else Shuffled.
func (s *Set) Online(order Order, seed uint64) (*Run, error) {
	if err := s.learnable(); err != nil {
		return nil, err
	}
	switch order {
	case "":
		order = s.naturalOrder()
	case AsGiven, ByDate, Shuffled:
	default:
		return nil, fmt.Errorf("unknown order %q: use %s, %s or %s", order, AsGiven, ByDate, Shuffled)
	}
	model, err := classifier.New(s.settings)
	if err != nil {
		return nil, err
	}
	run := newRun(Setup{Protocol: Online, Order: order, Seed: seed}, s, s, nil)
	run.sequence, run.model = s.sequence(order, seed), model
	scorer := newScorer(model, run.Classes)
	for _, i := range run.sequence {
		r := s.rows[i]
		if run.Scores[i], err = scorer.score(s, r); err != nil {
			return nil, err
		}
		if _, err := model.Learn(r.label, s.document(r)); err != nil && !errors.Is(err, classifier.ErrNoText) {
			return nil, fmt.Errorf("%s: %w", r.source, err)
		}
		if scorer.lacking > 0 || !scorer.ready {
			scorer = newScorer(model, run.Classes)
		}
	}
	run.noteDuplicates(len(s.rows)-len(s.copies(seed)), "an earlier one")
	if s.inBlocks(run.sequence) {
		run.Notes = append(run.Notes, "In this order the classes come mostly one after another, so the figures say little about mixed documents: shuffle them, or use folds.")
	}
	return run, nil
}

// Folds splits the documents into n parts, and scores each part with a model
// trained on the others. Each part has its share of each class, and all copies
// of a document are in one part. With fewer than n distinct documents, each is
// a part. The parts depend on the seed, and not on the order of the input.
func (s *Set) Folds(n int, seed uint64) (*Run, error) {
	copies := s.copies(seed)
	return s.folds(Setup{Protocol: Folds, Folds: n, Seed: seed, Duplicates: len(s.rows) - len(copies)}, copies, s.deal)
}

// folds runs a protocol in which deal keeps each group of rows in one fold.
func (s *Set) folds(setup Setup, groups [][]int, deal func(groups [][]int, folds int) []int) (*Run, error) {
	if setup.Folds < 2 {
		return nil, fmt.Errorf("%d is too few folds: use 2 or more, such as 10", setup.Folds)
	}
	if err := s.learnable(); err != nil {
		return nil, err
	}
	n := min(setup.Folds, len(groups))
	if n < 2 {
		return nil, errors.New("all the documents are copies of one: add different ones")
	}
	setup.Folds = n
	run, foldOf := newRun(setup, s, s, nil), deal(groups, n)
	err := s.forEachModel(n, func(fold int) error {
		var learned []*row
		var held []int
		for i, r := range s.rows {
			if foldOf[i] == fold {
				held = append(held, i)
			} else {
				learned = append(learned, r)
			}
		}
		model, err := s.train(learned)
		if err != nil {
			return err
		}
		if fold == n-1 {
			run.model = model
		}
		return newScorer(model, run.Classes).scoreAll(s, held, run.Scores)
	})
	if err != nil {
		return nil, err
	}
	return run, nil
}

// Test trains one model on s and scores the documents of test, which must have
// been read with the same kind, method and language.
func (s *Set) Test(test *Set) (*Run, error) {
	if err := s.learnable(); err != nil {
		return nil, err
	}
	model, err := s.train(s.rows)
	if err != nil {
		return nil, err
	}
	run, err := test.scoreWith(model, Setup{Protocol: Test, Trained: len(s.rows)}, s)
	if err == nil {
		run.noteDuplicates(run.scored.countAmong(s.rows), "one that was learned")
	}
	return run, err
}

// Model scores the documents with a model that exists, and leaves that as it is.
// They must have been read with its settings.
func (s *Set) Model(model *classifier.Model) (*Run, error) {
	setup, known := Setup{Protocol: Model}, 0
	for _, n := range model.Info().Documents {
		setup.Trained += n
	}
	for _, r := range s.rows {
		memory, err := model.Recall(s.document(r))
		if err != nil {
			return nil, err
		}
		if memory.Label != "" {
			known++
		}
	}
	run, err := s.scoreWith(model, setup, s)
	if err == nil {
		run.noteDuplicates(known, "one that was learned")
	}
	return run, err
}

// scoreWith scores all the documents with one model, for which learned stands.
func (s *Set) scoreWith(model *classifier.Model, setup Setup, learned *Set) (*Run, error) {
	test, known := *s, slices.Sorted(maps.Keys(model.Info().Documents))
	test.rows, test.classes = withClassNames(s.rows, known)
	run := newRun(setup, learned, &test, known)
	run.model = model
	if len(run.Classes) < 2 {
		return nil, test.learnable()
	}
	scorer, cores := newScorer(model, run.Classes), runtime.GOMAXPROCS(0)
	parts := slices.Collect(slices.Chunk(upTo(len(test.rows)), len(test.rows)/cores+1))
	if err := inParallel(len(parts), cores, func(i int) error { return scorer.scoreAll(&test, parts[i], run.Scores) }); err != nil {
		return nil, err
	}
	unseen := slices.DeleteFunc(slices.Clone(test.classes), func(class string) bool { return slices.Contains(known, class) })
	if len(unseen) > 0 {
		run.Notes = append(run.Notes, fmt.Sprintf("The model learned nothing of %d of the scored classes, such as %q: check that both sets spell their labels alike.", len(unseen), unseen[0]))
	}
	return run, nil
}
