package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/spool"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

var errNoHeader = errors.New("has no mail header, and the model is for mail; give the messages themselves or their folder, not a list or a database of them, or put a Subject line above a text to learn it")

// A Batch is the steps of Train, for a program that acts between them: Read,
// Collect, and then Learn or Try. It holds no text, and moves to temporary files
// when it grows large. It must be closed.
type Batch struct {
	path              string
	file              *models.File // nil if there is no model yet
	changes, settings classifier.Settings
	classes           []string // that the model has already
	opts              Options

	batch       *classifier.Batch
	added       []member // to that, in order
	corrections []member // the user's moves, and Marked messages
	marked      int      // how many of those are Marked
	known, kept int      // messages that need no learning: as labelled, and as corrected
	lone        *member  // the only document, if it is Named
	accounts    surveys
	viewed      *classifier.Model // only while Collect reads
	filters     bool
	filings     []Filing
	spill       spool.Buffer // for the classifier's batch
	readings    spool.Buffer // of the accounts' mail, until it is known what that teaches
}

// A member is a document that is to be learned.
type member struct {
	source, place, label string
	identity             tokenize.Identity
	digest               *tokenize.Digest // only of a correction
}

// NewBatch returns an empty batch for the model at path, which is open as file, or
// is to be created if that is nil. The changes to its settings are as for TrainWith.
func NewBatch(path string, file *models.File, changes classifier.Settings) (*Batch, error) {
	b := &Batch{path: path, file: file, changes: changes, settings: changes}
	if file == nil {
		return b, nil
	}
	info, err := file.Info()
	if err == nil {
		b.classes = slices.Sorted(maps.Keys(info.Documents))
		b.settings, err = info.Settings.Amend(changes)
	}
	return b, err
}

// Settings returns those that the model will have, as far as they are known.
func (b *Batch) Settings() classifier.Settings { return b.settings }

// Read is the function Read for documents to Collect. It yields an account's mail
// with no label, and only if the account's journal does not know it.
func (b *Batch) Read(sources []Source, opts Options) iter.Seq2[Document, error] {
	opts.Labelled, opts.Kind, opts.Now = true, b.settings.Kind, opts.policy().Now
	opts.ModelColumns, opts.classes = b.settings.TextColumns, b.classes
	b.opts = opts
	return func(yield func(Document, error) bool) {
		var err error
		if b.accounts, err = openSurveys(b.path, b.file == nil, sources, opts.Warned); err != nil {
			yield(Document{}, err)
			return
		}
		for _, v := range b.accounts {
			v.filters = b.filters
			if b.viewed != nil {
				v.journal.Prepare(b.viewed)
			}
		}
		read(sources, opts, b.accounts)(yield)
	}
}

// Collect fills an empty batch with documents, which it digests as Digest does.
// Each that has a label is shown to check, unless that is nil, whose error stops it;
// an account's mail is shown last, and without its content. For a mail model, a Named
// file that has no header is an error.
func (b *Batch) Collect(docs iter.Seq2[Document, error], check func(Document) error) error {
	if check == nil {
		check = func(Document) error { return nil }
	}
	return b.view(func(model *classifier.Model) error {
		b.viewed = model
		judge := readyOrNil(model)
		err := b.digest(docs, func(doc Document, digest *tokenize.Digest) error {
			if doc.sighting != nil {
				return b.spoolSighting(doc, digest, judge)
			}
			if err := check(doc); err != nil {
				return err
			}
			return b.add(doc, digest)
		})
		b.viewed = nil
		for _, v := range b.accounts {
			err = cmp.Or(err, v.journal.Recall(model))
		}
		for _, v := range b.accounts.inOrder() {
			if err == nil {
				err = b.addLessons(v, model, check)
			}
		}
		return err
	})
}

// view calls use with the model as it is, or with nil if there is none.
func (b *Batch) view(use func(*classifier.Model) error) error {
	if b.file == nil {
		return use(nil)
	}
	return b.file.View(use)
}

// readyOrNil returns a model if it gives verdicts on mail.
func readyOrNil(model *classifier.Model) *classifier.Model {
	if model == nil || model.Info().NotReady != "" {
		return nil
	}
	return model
}

// digest calls use with each document and its digest.
func (b *Batch) digest(docs iter.Seq2[Document, error], use func(Document, *tokenize.Digest) error) error {
	return Digest(docs, b.settings, func(settled classifier.Settings, _ []Document) ([]*classifier.Model, error) {
		blank, err := classifier.New(settled)
		if err == nil && b.batch == nil {
			b.settings, b.batch = settled, blank.NewBatch()
			b.batch.Spill = &b.spill
		}
		return []*classifier.Model{blank}, err
	}, func(doc Document, digests []*tokenize.Digest) error {
		if b.settings.Kind == tokenize.Mail && doc.Named && !doc.Row && !hasHeader(doc.Head()) {
			return fmt.Errorf("%s: %w", displayName(doc.Source), errNoHeader)
		}
		if err := use(doc, digests[0]); err != nil {
			return fmt.Errorf("%s: %w", doc.Source, err)
		}
		return nil
	})
}

func (b *Batch) add(doc Document, digest *tokenize.Digest) error {
	m := member{source: doc.Source, place: doc.Place, label: doc.Label, identity: digest.Identity}
	if b.opts.Framing == Marked && doc.Named && doc.Place == stdinPath {
		m.digest = digest
		b.corrections = append(b.corrections, m)
		b.marked++
		return nil
	}
	b.added = append(b.added, m)
	// A model keeps its columns, unless a batch names others.
	isNamed := len(b.opts.TextColumns) > 0 && !doc.Named
	if b.settings.Kind == tokenize.Text && doc.TextColumns != "" && (b.settings.TextColumns == "" || isNamed) {
		b.changes.TextColumns = doc.TextColumns
	}
	if doc.Named && len(b.added) == 1 {
		b.lone = &member{label: m.label, digest: digest}
	}
	return b.batch.Add(doc.Label, classifier.Document{Digest: digest})
}

// Len returns the number of documents that have a label.
func (b *Batch) Len() int { return len(b.added) + len(b.corrections) + b.known + b.kept }

// IsCorrection reports whether the batch is one document, which is Named.
func (b *Batch) IsCorrection() bool { return b.lone != nil && b.Len() == 1 }

// Moves returns the number of messages that the user has moved into or out of junk.
func (b *Batch) Moves() int { return len(b.corrections) - b.marked }

// Source returns that of the document with a classifier.Conflict's Index.
func (b *Batch) Source(index int) string { return b.added[index].source }

// Close frees the temporary files and the accounts' journals.
func (b *Batch) Close() {
	_, _ = b.spill.Close(), b.readings.Close() // they hold nothing that is still needed
	b.accounts.close()
}
