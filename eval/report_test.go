package eval

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/tokenize"
)

func report(t *testing.T, run *Run) string {
	t.Helper()
	var page strings.Builder
	if err := run.WriteReport(&page, classifier.Uniform()); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestReportHasEveryPart(t *testing.T) {
	var many []string
	for i := range maxShown + 5 {
		many = append(many, fmt.Sprint("topic ", i))
	}
	for _, classes := range [][]string{{"ham", "spam"}, {"no", "yes"}, many} {
		page := report(t, testkit.Must(textSet(table(350, 0.4, classes...)).Folds(3, 1)))
		for _, part := range []string{"ROC curve", "Scores", "Reliability", "Learning curve", "Classes", "Confusion matrix", "Most telling features", "Most likely mislabelled"} {
			if !strings.Contains(page, "<h2>"+part+"</h2>") {
				t.Errorf("%d classes: no %s", len(classes), part)
			}
		}
		if got := strings.Count(page, "<h3>"); got != min(len(classes), maxShown) {
			t.Errorf("%d classes have %d lists of features", len(classes), got)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `"'><script>alert(1)</script>`
	for _, classes := range [][]string{{markup, "spam"}, {"!", markup}, {markup, "a", "b"}} {
		docs := table(90, 0.9, classes...)
		for i := range docs {
			docs[i].Source = markup + "\x1b\u202e\xff"
			docs[i].Data = fmt.Appendf(nil, "Subject: %s\n\n%s <script>%d", markup, docs[i].Data, i%len(classes))
		}
		docs[0].Label = classes[1]
		page := report(t, testkit.Must(testkit.Must(Read(each(docs), classifier.Settings{Kind: tokenize.Mail})).Folds(3, 1)))
		if !strings.Contains(page, "&lt;script&gt;alert(1)&lt;/script&gt;</th>") || !utf8.ValidString(page) {
			t.Errorf("%q: the subject is not shown as text", classes)
		}
		for _, banned := range []string{"<script", `"'`, "\x1b", "\u202e", "src=", "href=", "url("} {
			if strings.Contains(page, banned) {
				t.Errorf("%q: the page holds %q", classes, banned)
			}
		}
	}
}

func TestTellingFeaturesAreTheClassesOwn(t *testing.T) {
	features, err := testkit.Must(textSet(table(300, 0.8, "a", "b", "c")).Folds(2, 1)).tellingFeatures("b")
	if err != nil || len(features) != maxTelling {
		t.Fatalf("got %v, %v", features, err)
	}
	for _, f := range features {
		if !strings.Contains(f.Feature, "baw") {
			t.Errorf("%q is not a word of class b", f.Feature)
		}
	}
}

func TestLearningCurvesFall(t *testing.T) {
	set := textSet(table(1000, 0.4, "a", "b", "c"))
	for _, run := range []*Run{testkit.Must(set.Online("", 0)), testkit.Must(set.Folds(3, 1)), testkit.Must(set.Test(textSet(table(300, 0.4, "a", "b", "c"))))} {
		stages, err := run.learningCurve()
		if err != nil || len(stages) < 5 {
			t.Fatalf("%s: got %v, %v", run.Protocol, stages, err)
		}
		if first, last := stages[0], stages[len(stages)-1]; first.learned >= last.learned || first.errors.Low <= last.errors.High {
			t.Errorf("%s: from %v to %v", run.Protocol, first, last)
		}
	}
}

func TestSampleIsBoundedAndReachesEveryClass(t *testing.T) {
	text := strings.Repeat("word ", sampleEach)
	s := newSample()
	for i := range 20 * 100 {
		doc := corpus.Document{Label: fmt.Sprint(i / 100)}
		doc.Large = io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
		s.offer(doc)
	}
	if s.size > sampleTotal+sampleEach || len(s.classes["19"].docs) == 0 {
		t.Errorf("it holds %d bytes, and %d documents of the last class", s.size, len(s.classes["19"].docs))
	}
}
