package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/tokenize"
)

// maxChanges bounds the changes under way, those whose clients have been told
// to try again included.
const maxChanges = 16

// Errors of learning and forgetting.
var (
	ErrLearningOff = errors.New("learning is off: start chaffd with --allow-learn")
	ErrTryLater    = errors.New("try again later")
)

// A Learner makes every change that any front end asks for.
type Learner interface {
	// Change learns a document, or forgets it if label is empty. The user is
	// as Store.User returns it, and the label is in normal form. An error that
	// will pass wraps ErrTryLater.
	Change(ctx context.Context, user, label string, doc *tokenize.Digest) (Outcome, error)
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

// Apply makes the change that Learner.Change describes to a model.
func Apply(m *classifier.Model, label string, digest *tokenize.Digest) (Outcome, error) {
	doc := classifier.Document{Digest: digest}
	if label == "" {
		known, err := m.Forget(doc)
		if err != nil || !known[0] {
			return Unknown, err
		}
		return Forgotten, nil
	}
	report, err := m.Learn(label, doc)
	switch {
	case report.Moved > 0:
		return Moved, err
	case report.Reinforced:
		return Reinforced, err
	case report.Known > 0 && report.Updated == 0:
		return Known, err
	}
	return Learned, err
}

// Learn learns a document as a correction.
func (c *Core) Learn(r Request, label string, doc classifier.Document) (Outcome, error) {
	label = corpus.NormalLabel(label)
	if label == "" {
		return "", fmt.Errorf("%w: it is empty, so name the document's class", classifier.ErrLabel)
	}
	return c.change(r, label, doc)
}

// Forget takes a document back out.
func (c *Core) Forget(r Request, doc classifier.Document) (Outcome, error) {
	return c.change(r, "", doc)
}

func (c *Core) change(r Request, label string, doc classifier.Document) (Outcome, error) {
	if c.Learner == nil {
		return "", ErrLearningOff
	}
	err := c.read(r, func(m *classifier.Model) (err error) {
		doc, err = m.Digest(doc)
		return err
	})
	if err != nil {
		return "", err
	}

	// Waiting for a file's lock cannot be interrupted, so the client is
	// answered without waiting for the change to end.
	ctx, cancel := context.WithTimeout(context.Background(), c.Timeout)
	defer cancel()
	select {
	case c.changing <- struct{}{}:
	case <-ctx.Done():
		return "", fmt.Errorf("too many changes are waiting: %w", ErrTryLater)
	}
	var outcome Outcome
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { <-c.changing; done <- err }()
		defer Recover(&err)
		if outcome, err = c.Learner.Change(ctx, c.Store.User(r.User), label, doc.Digest); err == nil {
			c.Metrics.changes.WithLabelValues(string(outcome)).Inc()
			c.log(slog.LevelInfo, "changed", r, slog.String("label", label), slog.String("outcome", string(outcome)))
		}
	}()
	select {
	case err := <-done:
		return outcome, err
	case <-ctx.Done():
		return "", fmt.Errorf("the change is not done after %v, and repeating it is safe: %w", c.Timeout, ErrTryLater)
	}
}
