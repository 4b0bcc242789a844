package models_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

// The files in testdata were written by the first release, and must never be
// written again. Each has learned the documents 0 to 23 as a batch, and then
// in its log the ones below.
var pinned = []classifier.Document{
	{Data: []byte("From: a@example.org\nTo: b@example.org\nDate: today\nMessage-ID: <1>\nSubject: Grüße\n\nextraordinarily long\n")},
	{Data: []byte("\nby its ID"), ID: "seven", Features: []string{"product:router"}},
}

func TestFormat1OpensWhole(t *testing.T) {
	for _, method := range []string{classifier.Default, classifier.Textbook} {
		path := filepath.Join(t.TempDir(), "model.chaff")
		testkit.Check(t, os.WriteFile(path, testkit.Must(os.ReadFile("testdata/format1-"+method+".chaff")), 0o600))
		file := open(t, path)
		testkit.Check(t, file.Check())
		if info := testkit.Must(file.Info()); fmt.Sprint(info.Format, info.Documents) != "1 map[ham:13 spam:13]" || info.Settings.Method != method {
			t.Errorf("got %+v", info)
		}
		// The hash is unchanged if the model knows its features.
		probe := classifier.Document{Data: []byte("\ngrüße extraordinarily long"), Features: pinned[1].Features}
		e := testkit.Must(file.Explain(probe))
		if e.Label != classifier.Ham || len(e.Contributions) < 4 || method == classifier.Textbook && math.Abs(e.LogOdds()-1.3908115835) > 1e-9 {
			t.Errorf("%s: got %s at %v from %v", method, e.Label, e.LogOdds(), e.Contributions)
		}
		// So is the identity if it knows its documents.
		if known := testkit.Must(file.Forget(document(0), pinned[0], classifier.Document{ID: "seven"})); fmt.Sprint(known) != "[true true true]" {
			t.Errorf("known: %v", known)
		}
	}
}

func TestADocumentFromAnOlderTokenizerIsRefreshed(t *testing.T) {
	file, _ := trainedFile(t, 40)
	want := scores(file)
	testkit.Must(file.Forget(document(0)))
	testkit.Check(t, file.Update(func(m *classifier.Model) error {
		old, batch := testkit.Must(m.Digest(document(2e6))), m.NewBatch()
		old.Digest.Identity, old.Digest.Version = testkit.Must(m.Digest(document(0))).Digest.Identity, 0
		testkit.Check(t, batch.Add(classes[0], old))
		_, err := m.Train(batch)
		return err
	}))
	stale := scores(file)
	if testkit.Check(t, file.Update(trainRange(0, 40))); stale == want || scores(file) != want {
		t.Error("training again did not replace the document's features")
	}
}

func TestTheIdentityOfATextIsPinned(t *testing.T) {
	// The start of the SHA-256 of "t" and the text.
	want := fmt.Sprintf("%.16x", sha256.Sum256([]byte("tcafé\nnoir")))
	m := testkit.Must(classifier.New(classifier.Settings{Kind: tokenize.Text}))
	if got := testkit.Must(m.Digest(classifier.Document{Data: []byte("café\r\nnoir\n")})).Digest.Identity.String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
