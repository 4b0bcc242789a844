package models_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
	"pgregory.net/rapid"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

var classes = []string{classifier.Ham, classifier.Spam}

// document returns the n-th made-up message, whose class is classes[n%2].
func document(n int) classifier.Document {
	return classifier.Document{Data: testkit.Message(classes[n%2], n)}
}

// trainRange returns the change that trains on a range of documents.
func trainRange(from, to int) func(*classifier.Model) error {
	return func(m *classifier.Model) error {
		batch := m.NewBatch()
		for n := from; n < to; n++ {
			testkit.Must(0, batch.Add(classes[n%2], document(n)))
		}
		_, err := m.Train(batch)
		return err
	}
}

func open(t testing.TB, path string) *models.File {
	file := testkit.Must(models.OpenOrNew(path, classifier.Settings{}))
	t.Cleanup(func() { testkit.Check(t, file.Close()) })
	return file
}

// trainedFile returns a new file that has learned the first n documents.
func trainedFile(t testing.TB, n int) (file *models.File, path string) {
	path = filepath.Join(t.TempDir(), "model.chaff")
	file = open(t, path)
	testkit.Check(t, file.Update(trainRange(0, n)))
	return file, path
}

type judge interface {
	Classify(classifier.Document, ...classifier.Prior) (classifier.Result, error)
}

func tryScores(m judge) (string, error) {
	var b strings.Builder
	for n := range 4 {
		r, err := m.Classify(document(1e6 + n))
		if err != nil {
			return "", err
		}
		fmt.Fprintln(&b, r.Verdict(), r.LogOdds(), r.SpamMargin())
	}
	return b.String(), nil
}

func scores(m judge) string { return testkit.Must(tryScores(m)) }

func total(file *models.File) (n int) {
	for _, count := range testkit.Must(file.Info()).Documents {
		n += count
	}
	return n
}

func TestOnlyAChangeCreatesAFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "model.chaff")
	if _, err := models.Open(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("opening a missing model gives %v", err)
	}
	file := open(t, path)
	testkit.Must(file.Forget(document(0)))
	if r := testkit.Must(file.Classify(document(0))); r.Verdict() != classifier.Unsure || len(testkit.Must(os.ReadDir(dir))) != 0 {
		t.Errorf("got %s, and a file", r.Verdict())
	}
	testkit.Must(file.Learn(classifier.Ham, document(0)))
	if entries := testkit.Must(os.ReadDir(dir)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestLearningOneDocumentAppends(t *testing.T) {
	file, path := trainedFile(t, 200)
	reader, before, stat := open(t, path), testkit.Must(os.ReadFile(path)), testkit.Must(os.Stat(path))
	testkit.Must(file.Learn(classifier.Spam, document(1e6)))
	after := testkit.Must(os.ReadFile(path))
	if !bytes.HasPrefix(after, before) || len(after)-len(before) > 2000 || !os.SameFile(stat, testkit.Must(os.Stat(path))) {
		t.Errorf("the file went from %d to %d bytes, or was rewritten", len(before), len(after))
	}
	if r := testkit.Must(reader.Classify(document(1e6))); r.Verdict() != classifier.Spam {
		t.Errorf("a reader that was already open says %s", r.Verdict())
	}
}

func TestTheLogIsCompactedByItself(t *testing.T) {
	file, path := trainedFile(t, 3000)
	twin := testkit.Must(models.Decode(testkit.Must(os.ReadFile(path))))
	stat := testkit.Must(os.Stat(path))
	for n := 0; n < 140 && os.SameFile(stat, testkit.Must(os.Stat(path))); n++ { // too few for a refit
		surprising := classifier.Document{Data: testkit.Message(fmt.Sprint("odd", n), n)}
		testkit.Must(file.Learn(classes[n%2], surprising))
		testkit.Must(twin.Learn(classes[n%2], surprising))
	}
	if os.SameFile(stat, testkit.Must(os.Stat(path))) || scores(file) != scores(twin) {
		t.Error("the file was not compacted, or its scores changed")
	}
}

func TestAFailedUpdateChangesNothing(t *testing.T) {
	file, _ := trainedFile(t, 40)
	before, failure := scores(file), errors.New("changed my mind")
	err := file.Update(func(m *classifier.Model) error { return errors.Join(trainRange(40, 80)(m), failure) })
	if !errors.Is(err, failure) || scores(file) != before {
		t.Errorf("got %v, or other scores", err)
	}
}

func TestExportClassifiesAlikeAndCannotLearn(t *testing.T) {
	file, path := trainedFile(t, 200)
	testkit.Must(file.Learn(classifier.Spam, document(1e6)))
	export := func() error {
		return file.View(func(m *classifier.Model) error {
			return models.Create(path+".export", func(w io.Writer) error { return models.Export(w, m) })
		})
	}
	testkit.Check(t, export())
	exported := open(t, path+".export")
	_, err := exported.Learn(classifier.Ham, document(0))
	if scores(exported) != scores(file) || !errors.Is(err, classifier.ErrReadOnly) || exported.Check() != nil ||
		testkit.Must(exported.Info()).Size > testkit.Must(file.Info()).Size/2 {
		t.Errorf("the export differs, is large, or learns: %v", err)
	}
	if err := export(); !errors.Is(err, fs.ErrExist) {
		t.Errorf("exporting over a file gives %v", err)
	}
}

func TestTheFileIsMsgpackAndHoldsNoText(t *testing.T) {
	file, path := trainedFile(t, 200)
	testkit.Must(file.Learn(classifier.Spam, document(1e6)))
	data := testkit.Must(os.ReadFile(path))
	var image struct {
		Format  string `msgpack:"format"`
		Version int    `msgpack:"version"`
		Table   []byte `msgpack:"table"`
	}
	var record struct {
		Check, Sum uint64
		Payload    []byte
	}
	decoder := msgpack.NewDecoder(bytes.NewReader(data))
	testkit.Check(t, errors.Join(decoder.Decode(&image), decoder.Decode(&record), msgpack.NewDecoder(bytes.NewReader(record.Payload)).Skip()))
	if image.Format != "chaff" || image.Version != 2 || len(image.Table) == 0 || !errors.Is(decoder.Skip(), io.EOF) {
		t.Errorf("got format %q, version %d", image.Format, image.Version)
	}
	if bytes.Contains(data, []byte("word")) || bytes.Contains(data, []byte("example")) {
		t.Error("the file holds text")
	}
}

func TestAReplicaFollowsItsStreamOnly(t *testing.T) {
	file, _ := trainedFile(t, 40)
	follow := func(change func(*classifier.Model) error) error {
		return file.Update(func(m *classifier.Model) error {
			if !store.Of(m).Follow(store.Position{Stream: "s", Sequence: 7}) {
				return nil
			}
			return change(m)
		})
	}
	testkit.Check(t, errors.Join(follow(trainRange(40, 50)), follow(trainRange(50, 60))))
	if err := file.Update(trainRange(60, 70)); !errors.Is(err, models.ErrReplica) || total(file) != 50 || testkit.Must(file.Info()).Position != 7 {
		t.Errorf("got %v with %d documents", err, total(file))
	}
}

// The reference for which documents a model holds is a map. That for its
// scores is a model that never leaves memory, and that for its counts is Check.
func TestRandomOperationsAgreeWithAReference(t *testing.T) {
	type entry struct {
		label     string
		corrected bool
	}
	dir, run := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		run++
		path := filepath.Join(dir, fmt.Sprint(run))
		file, twin := testkit.Must(models.OpenOrNew(path, classifier.Settings{})), testkit.Must(classifier.New(classifier.Settings{}))
		defer func() { testkit.Must(0, file.Close()) }()
		want := map[int]entry{}
		both := func(change func(*classifier.Model) error) {
			testkit.Must(0, errors.Join(change(twin), file.Update(change)))
		}
		train := func(from, to int) {
			both(trainRange(from, to))
			for n := from; n < to; n++ {
				if !want[n].corrected {
					want[n] = entry{label: classes[n%2]}
				}
			}
		}
		train(0, rapid.SampledFrom([]int{1, 80}).Draw(t, "start"))
		number := rapid.IntRange(70, 90)
		t.Repeat(map[string]func(*rapid.T){
			"train": func(t *rapid.T) { n := number.Draw(t, "n"); train(n, n+3) },
			"learn": func(t *rapid.T) {
				n, label := number.Draw(t, "n"), rapid.SampledFrom(slices.Concat(classes, classes, []string{"news"})).Draw(t, "label")
				both(func(m *classifier.Model) error { _, err := m.Learn(label, document(n)); return err })
				want[n] = entry{label, true}
			},
			"forget": func(t *rapid.T) {
				n := number.Draw(t, "n")
				both(func(m *classifier.Model) error {
					known, err := m.Forget(document(n))
					if err == nil && known[0] != (want[n].label != "") {
						t.Fatalf("known: %v", known)
					}
					return err
				})
				delete(want, n)
			},
			"compact and reopen": func(*rapid.T) {
				var whole bytes.Buffer
				testkit.Must(0, errors.Join(file.View(func(m *classifier.Model) error { return models.Write(&whole, m) }), file.Close()))
				testkit.Must(0, os.WriteFile(path, whole.Bytes(), 0o600))
				file = testkit.Must(models.Open(path))
			},
			"": func(t *rapid.T) {
				documents := map[string]int{}
				for _, e := range want {
					documents[e.label]++
				}
				if got := testkit.Must(file.Info()).Documents; fmt.Sprint(got) != fmt.Sprint(documents) || scores(file) != scores(twin) {
					t.Fatalf("got %v and\n%swant %v and\n%s", got, scores(file), documents, scores(twin))
				}
				testkit.Must(0, file.Check())
			},
		})
	})
}

func TestAViewRefusesChanges(t *testing.T) {
	file, _ := trainedFile(t, 40)
	before := scores(file)
	for _, f := range []*models.File{file, open(t, filepath.Join(t.TempDir(), "personal")).Over(file)} {
		if err := f.View(trainRange(40, 50)); !errors.Is(err, classifier.ErrReadOnly) || !strings.Contains(err.Error(), "Update") || scores(f) != before {
			t.Errorf("got %v", err)
		}
	}
}

func TestOpenOrNewRefusesOtherSettings(t *testing.T) {
	_, path := trainedFile(t, 2)
	for _, settings := range []classifier.Settings{{Kind: classifier.Text}, {Method: classifier.Textbook}, {Language: "french"}, {SpamCutoff: 0.9}} {
		if _, err := models.OpenOrNew(path, settings); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%+v: got %v", settings, err)
		}
	}
	testkit.Check(t, testkit.Must(models.OpenOrNew(path, classifier.Settings{Kind: classifier.Mail, SpamCutoff: 0.99})).Close())

	// Another process may get there first.
	path = filepath.Join(t.TempDir(), "model.chaff")
	late := testkit.Must(models.OpenOrNew(path, classifier.Settings{Kind: classifier.Text}))
	testkit.Check(t, open(t, path).Update(trainRange(0, 2)))
	if _, err := late.Learn("ham", document(2)); err == nil || !strings.Contains(err.Error(), "kind is mail") {
		t.Errorf("got %v", err)
	}
}
