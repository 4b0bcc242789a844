package corpus_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/spool"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

func infoOf(t *testing.T, path string) models.Info {
	t.Helper()
	file, err := models.Open(path)
	must(t, err)
	info, err := file.Info()
	must(t, errors.Join(err, file.Close()))
	return info
}

func TestTrainCreatesTheKindThatTheSourcesHave(t *testing.T) {
	tree{"a.csv": table, "box": boxed("To: a") + boxed("To: b")}.enter(t)
	for arg, want := range map[string]tokenize.Kind{"a.csv": tokenize.Text, "spam=box": tokenize.Mail} {
		path := string(want) + ".chaff"
		first, err := corpus.Train(path, sources(arg)...)
		must(t, err)
		again, err := corpus.Train(path, sources(arg)...)
		must(t, err)
		if kind := infoOf(t, path).Settings.Kind; kind != want || first.New != 2 || again.Known != 2 {
			t.Errorf("%s: a model of %s, after %+v and %+v", arg, kind, first, again)
		}
	}
}

func TestTrainLearnsWholeOrNotAtAll(t *testing.T) {
	tree{"a.csv": table, "b.csv": "label,text\nham,more\nspam,and more\n", "empty/": ""}.enter(t)
	for _, args := range []string{"a.csv gone", "ham=empty", ""} {
		_, err := corpus.Train("model", sources(strings.Fields(args)...)...)
		if _, created := os.Stat("model"); err == nil || !errors.Is(created, fs.ErrNotExist) {
			t.Errorf("%q: got %v, and for the model %v", args, err, created)
		}
	}
	_, err := corpus.Train("model", sources("a.csv")...)
	must(t, err)
	if _, err := corpus.Train("model", sources("b.csv", "gone")...); !errors.Is(err, fs.ErrNotExist) || infoOf(t, "model").Documents["ham"] != 1 {
		t.Errorf("got %v and %v", err, infoOf(t, "model").Documents)
	}
}

func TestTrainWithSettingsAndOptions(t *testing.T) {
	tree{"a.txt": "one line\nanother line\n"}.enter(t)
	lines := corpus.Options{Lines: true}
	_, err := corpus.TrainWith("model", classifier.Settings{Language: "english"}, lines, sources("a=a.txt")...)
	must(t, err)
	_, err = corpus.TrainWith("model", classifier.Settings{MinProbability: 0.7}, lines, sources("a=a.txt")...)
	must(t, err)
	if info := infoOf(t, "model"); info.Settings.Language != "english" || info.Settings.MinProbability != 0.7 || info.Documents["a"] != 2 {
		t.Errorf("got %+v", info)
	}
	if _, err := corpus.TrainWith("model", classifier.Settings{Kind: tokenize.Mail}, lines, sources("a=a.txt")...); err == nil {
		t.Error("a text model became one for mail")
	}
}

func TestTrainRefusesAKindThatMostDocumentsLack(t *testing.T) {
	tree{"box": strings.Repeat(boxed(), 1000), "a.csv": "label,text\n" + strings.Repeat("ham,lunch\n", 1001)}.enter(t)
	_, err := corpus.Train("model", sources("spam=box", "a.csv")...)
	if err == nil || !strings.Contains(err.Error(), "are mail but most are text: choose with Settings.Kind") {
		t.Errorf("got %v", err)
	}
}

func TestEachClosesWhatItTookAfterAnError(t *testing.T) {
	tree{"large": strings.Repeat("x", spool.DefaultLimit+1)}.enter(t)
	var taken []corpus.Document
	docs := func(yield func(corpus.Document, error) bool) {
		for d, err := range corpus.Read(sources("large", "large", "large"), classifying()) {
			taken = append(taken, d)
			if !yield(d, err) {
				return
			}
		}
	}
	uses := 0
	err := corpus.Each(docs, func(corpus.Document) (int, error) { return 0, nil }, func(corpus.Document, int) error {
		uses++
		return fs.ErrInvalid
	})
	if !errors.Is(err, fs.ErrInvalid) || uses != 1 {
		t.Errorf("got %v after %d uses", err, uses)
	}
	for i, d := range taken {
		if !errors.Is(d.Close(), fs.ErrClosed) {
			t.Errorf("document %d was left open", i)
		}
	}
}

// A correction shows in that a later batch cannot relabel it.
func TestOnlyAMessageThatIsNamedIsACorrection(t *testing.T) {
	tree{
		"a.eml": mail, "saved": boxed(), "two": boxed() + boxed("To: b"), "D/a": mail, "M/cur/1:2,S": mail, "M/new/": "",
		"one.mbox": boxed(), "Junk": boxed(), "Work": boxed(), "Work.msf": "x", "A/cur/": "", "A/.Junk/cur/1:2,": mail,
		"index": "spam a.eml\n", "one.csv": "label,text\nspam,\"" + mail + "\"\n", "takeout": boxed("X-Gmail-Labels: Spam"),
	}.enter(t)
	for kept, args := range []string{
		"spam=D spam=M spam=M/cur spam=one.mbox spam=Junk spam=Work A index one.csv takeout",
		"spam=a.eml spam=saved spam=two:1 spam=one.mbox:1 spam=M/cur/1:2,S spam=- one.csv:2",
	} {
		for arg := range strings.FieldsSeq(args) {
			path := filepath.Join(t.TempDir(), "model")
			_, err := corpus.TrainWith(path, classifier.Settings{Kind: tokenize.Mail}, piped(learning(), boxed()), sources(arg)...)
			must(t, err)
			later, err := corpus.Train(path, sources("ham=two")...)
			if err != nil || later.Kept != kept || later.Moved != 1-kept {
				t.Errorf("after %s, a batch gave %+v, %v", arg, later, err)
			}
		}
	}
}

func TestMailModelRefusesALoneFileWithNoHeader(t *testing.T) {
	tree{"box": boxed("To: a") + boxed("To: b"), "db": database, "db.eml": database, "list": pathList, "note": "Buy now\n"}.enter(t)
	for _, arg := range []string{"db", "db.eml", "list", "note", "-"} {
		_, err := corpus.TrainWith("model", classifier.Settings{}, piped(learning(), pathList), sources("ham=box", "spam="+arg)...)
		if err == nil || !strings.Contains(err.Error(), "has no mail header") {
			t.Errorf("%s: got %v", arg, err)
		}
	}
	_, err := corpus.Train("text", sources("a=note")...)
	must(t, err)
}

func TestPipedCorrectionMayHaveAnOddHeader(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, message := range oddMessages {
		if _, err := corpus.TrainWith("model", classifier.Settings{Kind: tokenize.Mail}, piped(learning(), message), sources("spam=-")...); err != nil {
			t.Errorf("%.40q: %v", message, err)
		}
	}
}
