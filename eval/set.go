// Package eval measures a classifier on labelled documents, and tunes it.
//
// Read digests the documents once, into a Set. A protocol (Set.Online,
// Set.Folds, Set.Test or Set.Model) has each of them scored by a model that has not
// learned it, and returns a Run, which gives the Metrics and an HTML report.
// Tune compares settings by their evidence and picks a spam cutoff.
//
// Except in Set.Model, all models are made afresh, in memory, and driven through
// the calls that any other program uses. The same documents and seed give the same
// figures on any number of cores.
package eval

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/tokenize"
)

// A Set is labelled documents, ready for models with one choice of settings.
// It holds about four bytes for each feature of each document, and the text of
// a bounded sample. It never changes, so it is safe for concurrent use.
type Set struct {
	settings classifier.Settings // with the defaults filled in
	rows     []*row              // in input order
	reading  int                 // which of a row's digests suits the settings
	classes  []string            // sorted
	sample   *sample
}

// A row is one document.
type row struct {
	label, source, place, title, sender string
	ordered                             bool
	date                                time.Time
	digests                             []*tokenize.Digest
}

func (r *row) identity() tokenize.Identity { return r.digests[0].Identity }

func (s *Set) document(r *row) classifier.Document {
	return classifier.Document{Digest: r.digests[s.reading]}
}

// Read digests labelled documents on all cores, and closes them. They come from
// corpus.Read, or from the caller, who need fill in only Document and Label. If
// settings have no Kind, the documents settle it, as for corpus.Train.
func Read(docs iter.Seq2[corpus.Document, error], settings classifier.Settings) (*Set, error) {
	sets, err := readFor(docs, settings, func(settled classifier.Settings, _ []corpus.Document) []classifier.Settings {
		return []classifier.Settings{settled}
	})
	if err != nil {
		return nil, err
	}
	return sets[0], nil
}

// Settings returns those of the models that it trains, with the defaults filled in.
func (s *Set) Settings() classifier.Settings { return s.settings }

// readFor makes, in one pass, a Set for each choice of settings that vary
// returns. Those that read documents alike share their digests.
func readFor(docs iter.Seq2[corpus.Document, error], settings classifier.Settings, vary func(settled classifier.Settings, first []corpus.Document) []classifier.Settings) (sets []*Set, err error) {
	var rows []*row
	kept, textColumns := newSample(), settings.TextColumns
	err = corpus.Digest(docs, settings, func(settled classifier.Settings, first []corpus.Document) (readers []*classifier.Model, err error) {
		for _, choice := range vary(settled, first) {
			model, err := classifier.New(choice)
			if err != nil {
				return nil, err
			}
			set := &Set{settings: model.Info().Settings, sample: kept}
			set.reading = slices.IndexFunc(readers, func(m *classifier.Model) bool { return readAlike(m.Info().Settings, set.settings) })
			if set.reading < 0 {
				set.reading, readers = len(readers), append(readers, model)
			}
			sets = append(sets, set)
		}
		return readers, nil
	}, func(doc corpus.Document, digests []*tokenize.Digest) error {
		r := newRow(doc, sets[0].settings.Kind, digests)
		rows = append(rows, r)
		if r.source == "" {
			r.source = fmt.Sprint("document ", len(rows))
		}
		if r.label == "" {
			return fmt.Errorf("%s has no label: give its source one", r.source)
		}
		kept.offer(doc)
		if sets[0].settings.Kind == tokenize.Text {
			textColumns = cmp.Or(doc.TextColumns, textColumns)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errors.New("there are no documents to measure: give sources that hold some")
	}
	rows, classes := withClassNames(rows, nil)
	for _, set := range sets {
		set.rows, set.classes, set.settings.TextColumns = rows, classes, textColumns
	}
	return sets, nil
}

// withClassNames returns copies of rows whose labels are the names of their classes, as a
// model with the known classes would take them, and those names in order.
func withClassNames(rows []*row, known []string) (copies []*row, classes []string) {
	labels := store.Spellings{}
	for _, r := range rows {
		labels[r.label]++
	}
	classOf := labels.Classes(known)
	for _, r := range rows {
		c := *r
		c.label = classOf[r.label]
		copies = append(copies, &c)
	}
	return copies, slices.Compact(slices.Sorted(maps.Values(classOf)))
}

func readAlike(a, b classifier.Settings) bool {
	return a.Kind == b.Kind && a.Method == b.Method && a.Language == b.Language
}

func newRow(doc corpus.Document, kind tokenize.Kind, digests []*tokenize.Digest) *row {
	r := &row{label: doc.Label, source: cmp.Or(doc.Source, doc.ID), place: doc.Place, title: titleOf(doc, kind), ordered: doc.Ordered, digests: digests}
	if kind == tokenize.Mail {
		r.sender = senderOf(doc)
	}
	if kind == tokenize.Mail && !doc.Ordered {
		r.date = doc.Date()
	}
	return r
}

// learnable says why the set cannot train a classifier, if it cannot.
func (s *Set) learnable() error {
	if len(s.classes) < 2 {
		return fmt.Errorf("every document is labelled %q, so there is nothing to tell apart: add documents of another class", s.classes[0])
	}
	return nil
}

// train returns a model that has learned rows as one batch.
func (s *Set) train(rows []*row) (*classifier.Model, error) {
	model, err := classifier.New(s.settings)
	if err != nil {
		return nil, err
	}
	batch := model.NewBatch()
	for _, r := range rows {
		if err := batch.Add(r.label, s.document(r)); err != nil {
			return nil, fmt.Errorf("%s: %w", r.source, err)
		}
	}
	_, err = model.Train(batch)
	return model, err
}

// Models are trained side by side only as far as they fit in trainingMemory.
// Training takes about trainingOverhead times the size of its digests.
const (
	trainingMemory   = 1 << 30
	trainingOverhead = 8
)

// forEachModel runs n jobs, each of which trains a model on the set.
func (s *Set) forEachModel(n int, job func(i int) error) error {
	size := int64(1)
	for _, r := range s.rows {
		size += int64(len(r.digests[s.reading].Packed))
	}
	return inParallel(n, int(trainingMemory/(trainingOverhead*size)), job)
}

// inParallel runs n jobs, at most limit at once and no more than there are
// cores. It returns the error of the first job that has one.
func inParallel(n, limit int, job func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(max(1, min(limit, runtime.GOMAXPROCS(0))))
	errs := make([]error, n+1)
	for i := range n {
		group.Go(func() error {
			errs[i] = job(i)
			return nil
		})
	}
	errs[n] = group.Wait()
	return cmp.Or(errs...)
}
