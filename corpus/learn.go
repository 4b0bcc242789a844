package corpus

import (
	"cmp"
	"errors"
	"slices"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

// Learn changes the model's settings and learns the batch, in one update that
// creates the model if need be. It also describes the model as that leaves it.
func (b *Batch) Learn() (report classifier.Report, info classifier.Info, err error) {
	err = b.withFile(func(file *models.File) error {
		return file.Update(func(m *classifier.Model) error {
			if report, err = b.teach(m); err != nil {
				return err
			}
			info = m.Info()
			for _, v := range b.accounts.inOrder() {
				if b.filters {
					err = cmp.Or(err, b.filter(v, m))
				}
			}
			return cmp.Or(err, b.noteDeclined(m))
		})
	})
	// If this is cut off, the next run sees the same moves, and they change nothing more.
	for _, v := range b.accounts.inOrder() {
		if err == nil {
			err = v.save()
		}
	}
	if err != nil {
		return classifier.Report{}, classifier.Info{}, err
	}
	return report, info, nil
}

// ClassifyCorrection classifies the batch's one document with the model as it is now.
// After Learn, that shows whether the correction holds. It is an error unless IsCorrection.
func (b *Batch) ClassifyCorrection() (result classifier.Result, err error) {
	if !b.IsCorrection() {
		return result, errors.New("the batch is not one correction")
	}
	err = b.withFile(func(file *models.File) error {
		result, err = file.Classify(classifier.Document{Digest: b.lone.digest})
		return err
	})
	return result, err
}

// withFile calls use with the model's file, which may not exist yet.
func (b *Batch) withFile(use func(*models.File) error) error {
	if b.file != nil {
		return use(b.file)
	}
	if b.Len() == 0 && !b.filters {
		return errors.New("there are no documents at those paths, so no model was created")
	}
	file, err := models.OpenOrNew(b.path, b.settings)
	if err != nil {
		return err
	}
	return errors.Join(use(file), file.Close())
}

func (b *Batch) teach(m *classifier.Model) (report classifier.Report, err error) {
	configured, err := m.Configure(b.changes)
	switch {
	case err != nil || b.batch == nil:
	case b.IsCorrection():
		report, err = m.Learn(b.lone.label, classifier.Document{Digest: b.lone.digest})
	default:
		report, err = m.Train(b.batch)
	}
	report.Known, report.Kept = report.Known+b.known, report.Kept+b.kept
	report.Dropped += configured.Dropped
	// The order of the moves is unknown. Rescues come last, and so have the last word.
	slices.SortFunc(b.corrections, func(a, b member) int {
		return cmp.Or(cmp.Compare(b.label, a.label), store.CompareIdentities(a.identity, b.identity))
	})
	for _, c := range b.corrections {
		if err != nil {
			break
		}
		var r classifier.Report
		r, err = m.Learn(c.label, classifier.Document{Digest: c.digest})
		report.New, report.Known, report.Moved = report.New+r.New, report.Known+r.Known, report.Moved+r.Moved
		report.Withdrawn, report.Dropped = report.Withdrawn+r.Withdrawn, report.Dropped+r.Dropped
	}
	return report, err
}

// A Change is a document to which a batch gives a new label.
type Change struct {
	Source, Place string
	From, To      string // its labels; From is empty if it is new
	Correction    bool
}

// Try is Learn, except that nothing is saved. It lists the changes.
func (b *Batch) Try() (report classifier.Report, changes []Change, err error) {
	err = b.withFile(func(file *models.File) error {
		return file.Try(func(m *classifier.Model) error {
			members := slices.Concat(b.corrections, b.added)
			ids := make([]tokenize.Identity, len(members))
			for i, d := range members {
				ids[i] = d.identity
			}
			before, err := m.RecallAll(ids...)
			if err != nil {
				return err
			}
			if report, err = b.teach(m); err != nil {
				return err
			}
			after, err := m.RecallAll(ids...)
			listed := map[tokenize.Identity]bool{}
			for i, d := range members {
				was, now := before[i], after[i]
				if !listed[d.identity] && store.SameLabel(now.Label, d.label) && (now.Label != was.Label || now.Corrected != was.Corrected) {
					changes = append(changes, Change{d.source, d.place, was.Label, now.Label, now.Corrected})
					listed[d.identity] = true
				}
			}
			return err
		})
	})
	return report, changes, err
}
