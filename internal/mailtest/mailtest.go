// Package mailtest gives tests the sample mail of the examples folder, and
// models that are trained on it or on a corpus.
package mailtest

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

func example(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "examples", name)
}

// Spam returns a message that Model calls spam.
func Spam(t testing.TB) string { return read(t, "new/prize.eml") }

// Ham returns a message that Model calls ham.
func Ham(t testing.TB) string { return read(t, "new/lunch.eml") }

func read(t testing.TB, name string) string {
	data, err := os.ReadFile(example(name))
	testkit.Check(t, err)
	return string(data)
}

// Model returns the path of a new model that has learned the sample mail.
func Model(t testing.TB) string {
	return Train(t, corpus.Source{Path: example("ham.mbox"), Label: classifier.Ham}, corpus.Source{Path: example("spam.mbox"), Label: classifier.Spam})
}

// Train returns the path of a new model that has learned the sources.
func Train(t testing.TB, sources ...corpus.Source) string {
	path := filepath.Join(t.TempDir(), "model.chaff")
	_, err := corpus.Train(path, sources...)
	testkit.Check(t, err)
	return path
}

// Open opens a model until the test ends.
func Open(t testing.TB, path string) *models.File {
	file, err := models.Open(path)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, file.Close()) })
	return file
}
