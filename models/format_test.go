package models_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

// The files named format1 in testdata were written by the first release, and must
// never be written again. format1.json has what that release said of each.
// "default" and "textbook" have learned the documents 0 to 23 as a batch, and
// then in their logs the ones below. "personal" lies over "mail".
var pinned = []classifier.Document{
	{Data: []byte("From: a@example.org\nTo: b@example.org\nDate: today\nMessage-ID: <1>\nSubject: Grüße\n\nextraordinarily long\n")},
	{Data: []byte("\nby its ID"), ID: "seven", Features: []string{"product:router"}},
}

func made(class string, n int) classifier.Document {
	return classifier.Document{Data: testkit.Message(class, n)}
}

// released opens a copy of a model that the first release wrote.
func released(t *testing.T, name string) *models.File { return releasedIn(t, 1, name) }

func releasedIn(t *testing.T, format int, name string) *models.File {
	path := filepath.Join(t.TempDir(), "model.chaff")
	testkit.Check(t, os.WriteFile(path, testkit.Must(os.ReadFile(fmt.Sprintf("testdata/format%d-%s.chaff", format, name))), 0o600))
	if name == "personal" {
		return open(t, path).Over(releasedIn(t, format, "mail"))
	}
	return open(t, path)
}

func TestFormat1OpensWholeWithTheSameScores(t *testing.T) {
	var recorded map[string]struct {
		Documents map[string]int
		Probes    []map[string]float64 `json:"log_probabilities"`
	}
	testkit.Check(t, json.Unmarshal(testkit.Must(os.ReadFile("testdata/format1.json")), &recorded))
	if len(recorded) != 7 {
		t.Fatalf("%d models are recorded", len(recorded))
	}
	for name, want := range recorded {
		file := released(t, name)
		check := func(format int) {
			testkit.Check(t, file.Check())
			if info := testkit.Must(file.Info()); info.Format != format || !maps.Equal(info.Documents, want.Documents) || !info.Outdated {
				t.Errorf("%s: got %+v", name, info)
			}
			for i, probe := range []string{"ham", "spam", "news"} {
				e := testkit.Must(file.Explain(made(probe, 1e6)))
				for class, logP := range want.Probes[i] {
					// That release added caution to the cutoff, and not to the odds.
					got, was := e.LogProbability(e.Label)-e.LogProbability(class), want.Probes[i][e.Label]-logP
					if class != e.Label && math.Abs(got-e.Caution-was) > 1e-9 {
						t.Errorf("%s in format %d: the log odds against %s of %s are %v, and were %v", name, format, class, probe, got, was)
					}
				}
			}
		}
		check(1)
		if name != "export" {
			testkit.Check(t, file.Update(func(m *classifier.Model) error {
				_, err := m.Configure(classifier.Settings{HamCutoff: 0.1})
				return err
			}))
			check(2)
		}
	}
}

func TestFormat1KnowsItsDocumentsAndCorrections(t *testing.T) {
	for _, method := range []string{classifier.Default, classifier.Textbook} {
		file := released(t, method)
		// The hash is unchanged if the model knows its features.
		probe := classifier.Document{Data: []byte("\ngrüße extraordinarily long"), Features: pinned[1].Features}
		e := testkit.Must(file.Explain(probe))
		if e.Label != classifier.Ham || len(e.Contributions) < 4 || method == classifier.Textbook && math.Abs(e.LogOdds()-1.3908115835) > 1e-9 {
			t.Errorf("%s: got %s at %v from %v", method, e.Label, e.LogOdds(), e.Contributions)
		}
		if r := testkit.Must(file.TrainTexts(map[string][]string{"other": {string(pinned[0].Data)}})); r.Kept != 1 {
			t.Errorf("a batch against a correction reports %+v", r)
		}
		// So is the identity if it knows its documents.
		if known := testkit.Must(file.Forget(document(0), pinned[0], classifier.Document{ID: "seven"})); fmt.Sprint(known) != "[true true true]" {
			t.Errorf("known: %v", known)
		}
	}
}

func TestFormat1KnowsADocumentThatHadTheCallersFeatures(t *testing.T) {
	doc := made("news", 500)
	doc.Features = []string{"product:router"}
	if known := testkit.Must(released(t, "text").Forget(doc)); !known[0] {
		t.Error("it cannot be forgotten")
	}
	file := released(t, "text")
	if r := testkit.Must(file.Learn("news", doc)); r.Known != 1 || total(file) != 34 {
		t.Errorf("learning it again reports %+v", r)
	}
	testkit.Check(t, file.Check())
}

func TestRetrainingBringsFormat1UpToDate(t *testing.T) {
	texts := map[string][]string{}
	old, fresh := released(t, "mail"), open(t, filepath.Join(t.TempDir(), "fresh"))
	for _, class := range classes {
		for n := range 15 {
			texts[class] = append(texts[class], string(testkit.Message(class, n)))
		}
		r := testkit.Must(old.TrainTexts(texts))
		if outdated := testkit.Must(old.Info()).Outdated; r.Updated != 15 || r.New != 0 || outdated != (len(texts) == 1) {
			t.Errorf("after %s: %+v, outdated: %v", class, r, outdated)
		}
	}
	if testkit.Must(fresh.TrainTexts(texts)); scores(old) != scores(fresh) {
		t.Errorf("got\n%swant\n%s", scores(old), scores(fresh))
	}
}

func TestTheFirstReleaseCanTellThatAFileIsNewer(t *testing.T) {
	_, path := trainedFile(t, 2)
	if data := testkit.Must(os.ReadFile(path)); !bytes.HasPrefix(data, []byte("\x8c\xa6format\xa5chaff\xa7version\x02")) {
		t.Errorf("it starts with %.24q", data)
	}
}

func TestTheVersionIsReadBeforeAnythingElse(t *testing.T) {
	for _, start := range []string{"\x82", "\x8f", "\xde\x00\x40"} {
		if _, err := models.Decode([]byte(start + "\xa6format\xa5chaff\xa7version\x03")); !errors.Is(err, models.ErrNewer) {
			t.Errorf("%q: got %v", start, err)
		}
	}
}

func TestAModelIsScoredByItsOwnConstants(t *testing.T) {
	file, path := trainedFile(t, 40)
	data := testkit.Must(os.ReadFile(path))
	before := testkit.Must(file.Explain(document(1e6))).Contributions[0]

	gain, end := bytes.Index(data, []byte("\xa4gain\xcb"))+6, bytes.Index(data, []byte("\xa8checksum\xcf"))
	data[gain+1] += 0x10 // doubles the body's gain
	binary.BigEndian.PutUint64(data[end+10:], xxhash.Sum64(data[:end]))
	after := testkit.Must(testkit.Must(models.Decode(data)).Explain(document(1e6))).Contributions[0]
	if after.Feature != before.Feature || math.Abs(after.LogOdds-2*before.LogOdds) > 1e-9 {
		t.Errorf("got %v, want twice %v", after, before)
	}
}

func TestFormat1TextCountsGramsOnlyOnceEveryClassHasThem(t *testing.T) {
	file := released(t, "text")
	hasGrams := func() bool {
		return slices.ContainsFunc(testkit.Must(file.Explain(made("news", 1e6))).Contributions, func(c classifier.Contribution) bool {
			return strings.HasPrefix(c.Feature, "[")
		})
	}
	held := testkit.Must(file.Info()).Documents
	for i, class := range slices.Sorted(maps.Keys(held)) {
		var texts []string
		for n := range 10 * held[class] {
			texts = append(texts, string(testkit.Message(class, 1000+n)))
		}
		testkit.Must(file.TrainTexts(map[string][]string{class: texts}))
		info, last := testkit.Must(file.Info()), i == len(held)-1
		if hasGrams() != last || (info.Smoothing == 0.9) == last {
			t.Errorf("after %s it has grams: %v, and the smoothing %v", class, hasGrams(), info.Smoothing)
		}
	}
}
