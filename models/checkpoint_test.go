package models_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

// long returns a spam with so many features that learning it writes a checkpoint.
func long(n int) classifier.Document {
	data := fmt.Appendf(nil, "From: long%d@example.org\n\n", n)
	for word := range 4500 {
		data = fmt.Appendf(data, "w%dx%d ", n, word)
	}
	return classifier.Document{Data: data}
}

func checkpointsIn(path string) int {
	return bytes.Count(testkit.Must(os.ReadFile(path)), []byte("\xa6format\xa5chaff")) - 1
}

// documentsIn returns the section of an image that has its documents and notes.
func documentsIn(image []byte) []byte { return image[bytes.Index(image, []byte("\xa9documents\xc6")):] }

// The reference is a model that never leaves memory.
func TestCheckpointsChangeNothing(t *testing.T) {
	file, path := trainedFile(t, 1500)
	twin, random := testkit.Must(models.Decode(testkit.Must(os.ReadFile(path)))), rand.New(rand.NewPCG(1, 2))
	most, rewrites := 0, 0
	for step := range 100 {
		doc, label, act := document(1490+random.IntN(20)), classes[random.IntN(2)], random.IntN(4)
		if random.IntN(6) == 0 {
			doc = long(random.IntN(2))
		}
		change := func(m *classifier.Model) (err error) {
			switch batch := m.NewBatch(); act {
			case 0:
				_, err = m.Forget(doc)
			case 1:
				_, err = m.Learn(label, doc)
			default:
				testkit.Check(t, batch.Presume(label, doc))
				_, err = m.Train(batch)
			}
			return err
		}
		before := checkpointsIn(path)
		testkit.Check(t, errors.Join(change(twin), file.Update(change), file.Check()))
		most = max(most, before)
		if checkpointsIn(path) < before {
			rewrites++
		}
		var got, want bytes.Buffer
		testkit.Check(t, file.View(func(m *classifier.Model) error {
			if remembered := testkit.Must(m.Recall(doc)); remembered != testkit.Must(twin.Recall(doc)) {
				t.Errorf("at step %d it remembers %+v", step, remembered)
			}
			return errors.Join(models.Write(&got, m), models.Write(&want, twin))
		}))
		if scores(file) != scores(twin) || !bytes.Equal(documentsIn(got.Bytes()), documentsIn(want.Bytes())) {
			t.Fatalf("at step %d the file differs from its twin", step)
		}
	}
	if most < 2 || rewrites == 0 {
		t.Errorf("the file had at most %d checkpoints, and was rewritten %d times", most, rewrites)
	}
}

func TestDamageToACheckpointIsFound(t *testing.T) {
	file, path := trainedFile(t, 200)
	start := len(testkit.Must(os.ReadFile(path)))
	var history []string
	for n := range 2 {
		testkit.Must(file.Learn(classifier.Spam, long(n)))
		history = append(history, scores(file))
	}
	data := testkit.Must(os.ReadFile(path))
	if got, err := scoresOf(data[:len(data)-1]); checkpointsIn(path) != 2 || err != nil || got != history[0] {
		t.Fatalf("with the last of %d checkpoints cut short: %q, %v", checkpointsIn(path), got, err)
	}
	for at := start; at < len(data); at += 499 {
		data[at] ^= 1
		testkit.Check(t, os.WriteFile(path, data, 0o600))
		if got, err := scoresOf(data); file.Check() == nil || err == nil && got != history[1] {
			t.Fatalf("byte %d of %d: got %q", at, len(data), got)
		}
		data[at] ^= 1
	}
}

// The counts of this model are just short of those at which its table's directory
// doubles, and its log holds changes to enough of them to pass that.
func TestFoldingTheLogKeepsAFileWithinItsCap(t *testing.T) {
	const documents, maxSize = 2379, 5_400_000
	wordy := func(n int) classifier.Document {
		random, data := rand.New(rand.NewPCG(uint64(n), 9)), fmt.Appendf(nil, "From: s%d@example.org\n\n", n)
		for range 150 {
			data = fmt.Appendf(data, "g%d ", random.IntN(1+random.IntN(200_000)))
		}
		return classifier.Document{Data: data}
	}
	file := testkit.Must(models.OpenOrNew(filepath.Join(t.TempDir(), "model.chaff"), classifier.Settings{MaxSize: maxSize}))
	defer func() { testkit.Check(t, file.Close()) }()
	testkit.Check(t, file.Update(func(m *classifier.Model) error {
		batch := m.NewBatch()
		for n := range documents {
			testkit.Check(t, batch.Add(classes[n%2], wordy(n)))
		}
		_, err := m.Train(batch)
		return err
	}))
	for n := range 150 {
		testkit.Must(file.Learn(classes[n%2], wordy(documents+n)))
		if size := testkit.Must(file.Info()).Size; size > maxSize {
			t.Fatalf("after %d corrections it has %d bytes", n+1, size)
		}
	}
}
