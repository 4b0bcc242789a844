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
// Package models keeps a Model in a file.
package classifier

import (
	"errors"
	"fmt"

	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// A Document is a mail message or a text.
type Document = tokenize.Document

// Limits on classes.
const (
	MaxClasses   = store.MaxClasses
	MaxLabelSize = store.MaxLabelSize // bytes
)

// These are wrapped by the errors that a model returns.
var (
	ErrDamaged  = store.ErrDamaged  // its stored bytes are wrong
	ErrReadOnly = store.ErrReadOnly // it is an export, or is only being viewed
	ErrLabel    = store.ErrLabel    // a label cannot be a class
	ErrNoText   = errors.New("the document has only an ID, which the model does not know: give its text too")
)

// A Model classifies and learns. It is safe for concurrent use, and a
// classification waits for a writer no longer than one document takes.
type Model struct {
	handle
	base *store.Model // nil unless it is a personal model
}

type handle = store.Handle

// New returns a model that knows nothing.
func New(settings Settings) (*Model, error) {
	settings = settings.withDefaults()
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	state := store.NewState(settings.stored(), methodFor(settings), nil, 0)
	state.Reading = tokenize.Version
	return store.Attach(new(Model), store.NewModel(state)), nil
}

// Settings returns the model's settings, with the defaults filled in.
func (m *Model) Settings() Settings { return settingsOf(store.Of(m).Settings()) }

// Over returns m as a personal model whose prior is base. The result scores
// with the sum of both models' counts, and what it learns is weighed against
// that sum and added to m alone.
func (m *Model) Over(base *Model) (*Model, error) {
	switch ours, theirs := m.Settings().reading(), base.Settings().reading(); {
	case ours != theirs:
		return nil, fmt.Errorf("the model reads documents with the settings %+v, but its base with %+v: they must agree", ours, theirs)
	case m.handle == base.handle || base.base != nil:
		return nil, errors.New("a base must be another model, with no base of its own")
	}
	return &Model{m.handle, store.Of(base)}, nil
}

// A worker has the buffers that one call needs.
type worker struct {
	tokenizer *tokenize.Tokenizer
	scorer    scorer
}

func (m *Model) borrow() *worker {
	if w, ok := store.Of(m).Buffers.Get().(*worker); ok {
		return w
	}
	t, _ := tokenize.New(m.Settings().reading()) // the settings were checked when the model was made
	return &worker{tokenizer: t}
}

// giveBackAfter keeps no worker that has read a large document. Its buffers may
// have grown to 100 MB, and in a busy pool every worker would come to have such.
func (m *Model) giveBackAfter(doc Document, w *worker) {
	if doc.Large == nil {
		m.giveBack(w)
	}
}

func (m *Model) giveBack(w *worker) {
	w.scorer.takesDense = false
	w.scorer.counts = counts{} // or an idle worker would keep a replaced state alive
	store.Of(m).Buffers.Put(w)
}

// baseState returns the base as it is now, or nil. Being a snapshot, it needs no
// lock, so a personal model never holds up its base.
func (m *Model) baseState() *store.State {
	if m.base == nil {
		return nil
	}
	return m.base.Snapshot()
}

// read calls use with w's scorer, while nothing changes.
func (m *Model) read(w *worker, use func(*scorer) error) error {
	base := m.baseState()
	return store.Of(m).Read(func(own *store.State) error {
		w.scorer.use(own, base)
		return use(&w.scorer)
	})
}

// write calls change as the only writer.
func (m *Model) write(change func(*learner) error) error {
	w := m.borrow()
	defer m.giveBack(w)
	return store.Of(m).Write(func(own *store.State) error {
		w.scorer.use(own, m.baseState())
		return change(&learner{scorer: &w.scorer, model: store.Of(m)})
	})
}

// Digest returns a document that stands for doc wherever a model with the
// same kind, method and language takes one. It holds no text, and using it
// costs no second reading.
func (m *Model) Digest(doc Document) (Document, error) {
	w := m.borrow()
	defer m.giveBackAfter(doc, w)
	digest, err := w.tokenizer.Digest(doc)
	return Document{Digest: digest}, err
}

// Classify scores doc. Priors, if any are given, replace the base rates that
// the model learned.
func (m *Model) Classify(doc Document, priors ...Prior) (result Result, err error) {
	w := m.borrow()
	defer m.giveBackAfter(doc, w)
	reading, err := w.tokenizer.Read(doc)
	if err != nil {
		return Result{}, err
	}
	err = m.read(w, func(s *scorer) error {
		result, err = s.judge((*store.Reading)(reading), priors)
		return err
	})
	return result, err
}

// Check verifies every stored byte, and that the model's counts are the sum of
// its documents' weights.
func (m *Model) Check() error {
	return store.Of(m).Read(func(own *store.State) error {
		own.Check()
		return nil
	})
}
