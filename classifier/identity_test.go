package classifier_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

func withID(id string, doc classifier.Document) classifier.Document {
	doc.ID = id
	return doc
}

// learners are the two ways to learn one document.
var learners = map[string]func(*classifier.Model, string, classifier.Document) classifier.Report{
	"Learn": func(m *classifier.Model, label string, doc classifier.Document) classifier.Report {
		return testkit.Must(m.Learn(label, doc))
	},
	"Train": func(m *classifier.Model, label string, doc classifier.Document) classifier.Report {
		return train(m, labelled{label, doc})
	},
}

func TestDocumentsThatDifferInTheCallersFeaturesAreTwo(t *testing.T) {
	with := func(features ...string) classifier.Document {
		return classifier.Document{Data: []byte("it is broken"), Features: features}
	}
	m := trained(classifier.Settings{Kind: classifier.Text})
	r := train(m, labelled{"a", with("x")}, labelled{"b", with("y")}, labelled{"c", with()}, labelled{"d", with("x", "y")}, labelled{"d", with("y", "x", "y")}, labelled{"e", with("xy")})
	if r.New != 5 || r.Known != 1 || len(r.Conflicts) != 0 {
		t.Errorf("got %+v", r)
	}
	if known := testkit.Must(m.Forget(with("y"), with("z"))); fmt.Sprint(known, m.Info().Documents) != "[true false] map[a:1 c:1 d:1 e:1]" {
		t.Errorf("known: %v; left: %v", known, m.Info().Documents)
	}
}

func TestAnIDAloneRelabelsItsDocument(t *testing.T) {
	for name, learn := range learners {
		docs := append(some(30, ham, spam), labelled{ham, withID("7", message("news", 1))})
		byID, byText := mailModel(docs...), mailModel(docs...)
		if r := learn(byID, spam, classifier.Document{ID: "7"}); r.Moved != 1 || r.Updated != 0 {
			t.Errorf("%s reports %+v", name, r)
		}
		learn(byText, spam, docs[60].doc)
		wantScores(t, byID, scores(byText))
	}
	if _, err := mailModel().Learn(spam, classifier.Document{ID: "7"}); !errors.Is(err, classifier.ErrNoText) {
		t.Errorf("an unknown ID gives %v", err)
	}
}

func TestNewTextUnderAKnownIDReplacesTheOld(t *testing.T) {
	for name, learn := range learners {
		edited, direct := mailModel(some(30, ham, spam)...), mailModel(some(30, ham, spam)...)
		learn(edited, spam, withID("7", message("other", 1)))
		if r := learn(edited, spam, withID("7", message("news", 1))); r.Updated != 1 || r.New != 0 {
			t.Errorf("%s reports %+v", name, r)
		}
		learn(direct, spam, withID("7", message("news", 1)))
		wantScores(t, edited, scores(direct))
	}
	first, last := labelled{spam, withID("7", message("other", 1))}, labelled{spam, withID("7", message("news", 1))}
	wantScores(t, mailModel(append(some(30, ham, spam), first, last)...), scores(mailModel(append(some(30, ham, spam), last)...)))
}

func TestEveryCallReadsAMessageAlike(t *testing.T) {
	junkFirst := "not a field\nX-Spam-Flag: YES\n" + string(testkit.Message(spam, 1e6))
	test := string(testkit.Message(ham, 1e6)) + tokenize.GTUBE
	for _, forms := range [][2]string{
		{junkFirst, "X-Chaff: unsure\n" + strings.Replace(junkFirst, "X-Spam", "X-Chaff-Was-X-Spam", 1)},
		{test, testkit.Report(test)},
	} {
		m := mailModel(some(30, ham, spam)...)
		want := testkit.Must(m.Classify(plain(forms[0])))
		doc := plain(forms[1])
		for _, r := range []classifier.Result{testkit.Must(m.Classify(doc)), testkit.Must(m.Explain(doc)).Result, testkit.Must(m.Classify(testkit.Must(m.Digest(doc))))} {
			if r.Verdict() != want.Verdict() || !near(r.LogOdds(), want.LogOdds(), 1e-9) || forms[0] == test && r.Verdict() != spam {
				t.Errorf("got %s at %v, want %s at %v", r.Verdict(), r.LogOdds(), want.Verdict(), want.LogOdds())
			}
		}
		testkit.Must(m.Learn(spam, plain(forms[0])))
		if !testkit.Must(m.Forget(doc))[0] {
			t.Errorf("%.40q is unknown", forms[1])
		}
	}
}

func TestASenderCannotChooseWhatACorrectionTeaches(t *testing.T) {
	m, wanted := mailModel(some(100, ham, spam)...), message(ham, 3)
	forged := plain("Received: from a.example by mx.example.org\n" + testkit.Report(string(wanted.Data)))
	if r := testkit.Must(m.Learn(spam, forged)); r.New != 1 || m.Info().Documents[ham] != 100 {
		t.Errorf("got %+v", r)
	}
}
