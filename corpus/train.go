package corpus

import (
	"errors"
	"io/fs"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/models"
)

// Train learns the sources into the model at path, whole or not at all. If
// there is no model, it creates one of the kind that the documents have.
// Exactly one document is learned as a correction, if it is Named.
//
// For each mail account it keeps a journal beside the model, by which the next
// call can tell what the user has moved. docs/accounts.md has the policy.
func Train(path string, sources ...Source) (classifier.Report, error) {
	return TrainWith(path, classifier.Settings{}, Options{}, sources...)
}

// TrainWith is Train with settings for the model, of which those that are not
// zero also change one that exists, and with options for reading. It sets the
// options' Labelled and Kind itself.
func TrainWith(path string, changes classifier.Settings, opts Options, sources ...Source) (report classifier.Report, err error) {
	file, err := models.Open(path)
	if err == nil {
		defer func() { _ = file.Close() }() // what Update did is on disk
	} else if !errors.Is(err, fs.ErrNotExist) {
		return report, err
	}
	batch, err := NewBatch(path, file, changes)
	if err != nil {
		return report, err
	}
	defer batch.Close()
	if err := batch.Collect(batch.Read(sources, opts), nil); err != nil {
		return report, err
	}
	report, _, err = batch.Learn()
	return report, err
}
