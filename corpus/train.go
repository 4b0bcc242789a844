package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/spool"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

var errNoHeader = errors.New("has no mail header, and the model is for mail; give the messages themselves or their folder, not a list or a database of them, or put a Subject line above a text to learn it")

// Train learns the sources into the model at path, whole or not at all. If
// there is no model, it creates one of the kind that the documents have.
// Exactly one document is learned as a correction, if it is Named.
func Train(path string, sources ...Source) (classifier.Report, error) {
	return TrainWith(path, classifier.Settings{}, Options{}, sources...)
}

// TrainWith is Train with settings for the model, of which those that are not
// zero also change one that exists, and with options for reading. It sets the
// options' Labelled and Kind itself.
func TrainWith(path string, changes classifier.Settings, opts Options, sources ...Source) (report classifier.Report, err error) {
	settings := changes
	file, err := models.Open(path)
	if err == nil {
		defer func() { _ = file.Close() }() // what Update did is on disk
		var info models.Info
		if info, err = file.Info(); err == nil {
			settings, err = info.Settings.Amend(changes)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return report, err
	}
	opts.Labelled, opts.Kind = true, settings.Kind
	var batch Batch
	defer batch.Close()
	if err := batch.Collect(Read(sources, opts), settings, nil); err != nil {
		return report, err
	}
	if file == nil {
		if file, err = batch.NewFile(path); err != nil {
			return report, err
		}
		defer func() { _ = file.Close() }()
	}
	report, _, err = batch.Learn(file, changes)
	return report, err
}

// A Batch is the steps of Train, for a program that acts between them. It holds
// no text, and moves to a temporary file when it grows large. The zero value is
// empty. It must be closed.
type Batch struct {
	settings classifier.Settings
	batch    *classifier.Batch
	spill    spool.Buffer
	size     int
	label    string // of the last document
	named    bool   // of the last document
	last     classifier.Document
}

// Collect fills an empty batch with documents, which it digests as Digest does.
// Each is first shown to check, unless that is nil, whose error stops it. For a
// mail model, so does a Named file that has no header.
func (b *Batch) Collect(docs iter.Seq2[Document, error], settings classifier.Settings, check func(Document) error) error {
	return Digest(docs, settings, func(settled classifier.Settings, _ []Document) ([]*classifier.Model, error) {
		blank, err := classifier.New(settled)
		if err != nil {
			return nil, err
		}
		b.settings, b.batch = settled, blank.NewBatch()
		b.batch.Spill = &b.spill
		return []*classifier.Model{blank}, nil
	}, func(doc Document, digests []*tokenize.Digest) (err error) {
		if b.settings.Kind == tokenize.Mail && doc.Named && !doc.Row && !hasHeader(doc.Head()) {
			return fmt.Errorf("%s: %w", displayName(doc.Source), errNoHeader)
		}
		b.named = doc.Named
		if check != nil {
			err = check(doc)
		}
		if err == nil {
			b.size, b.label, b.last = b.size+1, doc.Label, classifier.Document{Digest: digests[0]}
			err = b.batch.Add(b.label, b.last)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", doc.Source, err)
		}
		return nil
	})
}

// IsCorrection reports whether the batch is one document, which is Named.
func (b *Batch) IsCorrection() bool { return b.size == 1 && b.named }

// NewFile opens a model for the batch, which Learn creates at path.
func (b *Batch) NewFile(path string) (*models.File, error) {
	if b.size == 0 {
		return nil, errors.New("there are no documents at those paths, so no model was created")
	}
	return models.OpenOrNew(path, b.settings)
}

// Learn changes a model's settings and learns the batch, in one update. It also
// describes the model as that leaves it.
func (b *Batch) Learn(file *models.File, changes classifier.Settings) (report classifier.Report, info classifier.Info, err error) {
	err = file.Update(func(m *classifier.Model) error {
		configured, err := m.Configure(changes)
		switch {
		case err != nil || b.size == 0:
		case b.IsCorrection():
			report, err = m.Learn(b.label, b.last)
		default:
			report, err = m.Train(b.batch)
		}
		report.Dropped += configured.Dropped
		info = m.Info()
		return err
	})
	if err != nil {
		return classifier.Report{}, classifier.Info{}, err
	}
	return report, info, nil
}

// Close frees the temporary file, if there is one.
func (b *Batch) Close() { _ = b.spill.Close() } // it holds nothing that is still needed
