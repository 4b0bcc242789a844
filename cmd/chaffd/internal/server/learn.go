package server

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
)

// Errors of learning and forgetting.
var (
	ErrLearningOff = errors.New("learning is off: start chaffd with --allow-learn")
	ErrTryLater    = errors.New("try again later")
)

// A Learner makes every change that any front end asks for.
type Learner interface {
	// Change makes a batch of one change or more, which all learn or all forget.
	// It returns a result for each, or an error for all. The user is as Store.User
	// returns it. An error that will pass wraps ErrTryLater.
	Change(user string, batch []Change) ([]Result, error)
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
	if label != "" && c.Store.User(r.User) != "" {
		if err := c.Store.checkQuota(); err != nil {
			return "", err
		}
	}
	doc, err := c.Digest(r, doc)
	if err != nil {
		return "", err
	}
	if len(doc.Digest.Packed) > Small {
		if !c.digests.tryTake() {
			return "", fmt.Errorf("other changes of very many words are waiting: %w", ErrTryLater)
		}
		defer c.digests.release()
	}
	return c.submit(r, Change{Label: label, Digest: doc.Digest, Deadline: time.Now().Add(c.Timeout)})
}

// maxLargeDigests bounds the changes that may wait with over Small bytes of features,
// which takes some 16,000 different words. Each has at most a few megabytes.
const maxLargeDigests = 8

// Digest returns a document that stands for doc in a change, and holds no text.
func (c *Core) Digest(r Request, doc classifier.Document) (digested classifier.Document, err error) {
	err = c.read(r, doc, func(m *classifier.Model) (err error) {
		digested, err = m.Digest(doc)
		return err
	})
	return digested, err
}

// submit queues a change and waits for it. Neither a refit nor the wait for a
// file's lock can be interrupted, so one that has begun outlasts its deadline.
func (c *Core) submit(r Request, change Change) (Outcome, error) {
	user, answer := c.Store.User(r.User), make(chan Result, 1)
	j := &job{change, func(result Result) {
		if result.Err == nil {
			c.Metrics.changes.WithLabelValues(string(result.Outcome)).Inc()
			c.log(slog.LevelInfo, "changed", r, slog.String("label", change.Label), slog.String("outcome", string(result.Outcome)))
		}
		answer <- result
	}}
	c.changes.add(c.Learner, user, j)
	select {
	case result := <-answer:
		return result.Outcome, result.Err
	case <-time.After(time.Until(change.Deadline)):
		c.changes.withdraw(user, j)
		return "", fmt.Errorf("the change is not done after %v, and repeating it is safe: %w", c.Timeout, ErrTryLater)
	}
}
