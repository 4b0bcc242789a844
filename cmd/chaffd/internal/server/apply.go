package server

import (
	"errors"
	"slices"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/tokenize"
)

// A Change learns a document, or forgets it.
type Change struct {
	Label    string // in normal form; empty to forget
	Digest   *tokenize.Digest
	Deadline time.Time // when its client stops waiting
}

// A Result says what a change did, or why it alone was not made.
type Result struct {
	Outcome Outcome
	Err     error
}

// An Outcome is what a change did.
type Outcome string

// The outcomes.
const (
	Learned    Outcome = "learned"
	Moved      Outcome = "moved"      // from another class
	Reinforced Outcome = "reinforced" // it had the label, but needed more weight
	Known      Outcome = "known"      // it had the label, and no score changed
	Forgotten  Outcome = "forgotten"
	Unknown    Outcome = "unknown" // there was nothing to forget
)

// Changed reports whether the model is different for it.
func (o Outcome) Changed() bool { return o != Known && o != Unknown }

// Apply makes a batch, as Learner.Change describes it, in a model. After an
// error the model must be thrown away.
func Apply(m *classifier.Model, batch []Change) ([]Result, error) {
	if batch[0].Label == "" {
		return forgetAll(m, batch)
	}
	results := make([]Result, len(batch))
	for i, c := range batch {
		report, err := m.Learn(c.Label, classifier.Document{Digest: c.Digest})
		switch {
		case errors.Is(err, classifier.ErrLabel), errors.Is(err, classifier.ErrNoText):
			results[i].Err = err // nothing has been learned
		case err != nil:
			return nil, err
		default:
			results[i].Outcome = outcomeOf(report)
		}
	}
	return results, nil
}

func outcomeOf(report classifier.Report) Outcome {
	switch {
	case report.Moved > 0:
		return Moved
	case report.Reinforced:
		return Reinforced
	case report.Known > 0 && report.Updated == 0:
		return Known
	}
	return Learned
}

// forgetAll takes one refit at most.
func forgetAll(m *classifier.Model, batch []Change) ([]Result, error) {
	docs := make([]classifier.Document, len(batch))
	for i, c := range batch {
		docs[i].Digest = c.Digest
	}
	known, err := m.Forget(docs...)
	if err != nil {
		return nil, err
	}
	results, gone := Alike(len(batch), Unknown), map[tokenize.Identity]bool{}
	for i, c := range batch {
		if known[i] && !gone[c.Digest.Identity] {
			results[i].Outcome = Forgotten
			gone[c.Digest.Identity] = true
		}
	}
	return results, nil
}

// Alike returns n results that have the same outcome.
func Alike(n int, outcome Outcome) []Result { return slices.Repeat([]Result{{Outcome: outcome}}, n) }
