// Package classifier is a naive Bayes classifier that remembers its documents.
//
// A class's score is its log prior plus the summed log likelihood of a
// document's features, from Laplace-smoothed counts; score.go has the formula.
// The default method changes what is counted: a document adds to its class by
// how much it surprised the model. That depends on order, so a model keeps
// each document's identity, label, features and weights, and Train learns them
// all afresh in an order that their identities fix. It is also what lets a
// document be counted once, moved to another class, or forgotten.
//
// The package does no I/O. Package models keeps a Model in a file.
package classifier

import (
	"errors"
	"fmt"
	"sync"

	"github.com/chaff/chaff/internal/sealed"
	"github.com/chaff/chaff/tokenize"
)

// A Document is a mail message or a text.
type Document = tokenize.Document

// ErrDamaged is wrapped by the errors of a model whose stored bytes are wrong.
var ErrDamaged = sealed.ErrDamaged

// ErrReadOnly is returned on an attempt to change an exported model.
var ErrReadOnly = errors.New("the model is an export, which has counts but no documents and cannot learn: train the model that it was made from")

// A Model classifies and learns. It is safe for concurrent use, and a
// classification waits for a writer no longer than one document takes.
type Model struct {
	*core
	base *core
}

type core struct {
	reading tokenize.Settings
	workers sync.Pool // of *worker

	writing sync.Mutex   // held throughout a change
	mu      sync.RWMutex // held to read state, or to alter or replace it
	state   *state
}

// A worker has the buffers that one call needs.
type worker struct {
	tokenizer *tokenize.Tokenizer
	scorer    scorer
	features  tokenize.Features
}

// New returns a model that knows nothing.
func New(settings Settings) (*Model, error) {
	settings = settings.withDefaults()
	if err := settings.validate(); err != nil {
		return nil, err
	}
	return modelOf(newState(emptyImage(settings, nil))), nil
}

func modelOf(st *state) *Model {
	return &Model{core: &core{reading: st.settings.tokenizer(), state: st}}
}

// Over returns m as a personal model whose prior is base. The result scores
// with the sum of both models' counts, and what it learns is weighed against
// that sum and added to m alone.
func (m *Model) Over(base *Model) (*Model, error) {
	switch {
	case m.reading != base.reading:
		return nil, fmt.Errorf("the model reads documents with the settings %+v, but its base with %+v: they must agree", m.reading, base.reading)
	case m.core == base.core || base.base != nil:
		return nil, errors.New("a base must be another model, with no base of its own")
	}
	return &Model{m.core, base.core}, nil
}

func (m *Model) worker() *worker {
	if w, ok := m.workers.Get().(*worker); ok {
		return w
	}
	t, _ := tokenize.New(m.reading) // the settings were checked when the model was made
	return &worker{tokenizer: t}
}

// lockBase returns the base's state, or nil, and holds it until unlockBase.
func (m *Model) lockBase() *state {
	if m.base == nil {
		return nil
	}
	m.base.mu.RLock()
	return m.base.state
}

func (m *Model) unlockBase() {
	if m.base != nil {
		m.base.mu.RUnlock()
	}
}

// read runs f while nothing changes. Base is nil unless the model has one.
func (m *Model) read(f func(own, base *state) error) (err error) {
	defer sealed.Recover(sealed.Arm(), &err)
	base := m.lockBase()
	defer m.unlockBase()
	m.mu.RLock()
	defer m.mu.RUnlock()
	return f(m.state, base)
}

// Digest returns a document that stands for doc wherever a model with the
// same kind, method and language takes one. It holds no text, and using it
// costs no second reading.
func (m *Model) Digest(doc Document) (Document, error) {
	w := m.worker()
	defer m.workers.Put(w)
	digest, err := w.tokenizer.Digest(doc)
	return Document{Digest: digest}, err
}

// Classify scores doc. Priors, if any are given, replace the base rates that
// the model learned.
func (m *Model) Classify(doc Document, priors ...Prior) (result Result, err error) {
	w := m.worker()
	defer m.workers.Put(w)
	features, err := w.tokenizer.Features(doc)
	if err != nil {
		return Result{}, err
	}
	err = m.read(func(own, base *state) error {
		w.scorer.aim(own, base)
		result, err = w.scorer.judge(&features, own, base, priors)
		return err
	})
	return result, err
}
