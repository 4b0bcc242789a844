package spam_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

func TestFields(t *testing.T) {
	for want, j := range map[string]spam.Judgement{
		"YES|Yes, score=7.9 required=5.0 tests=CHAFF_SPAM|*******|spam; probability=0.9990; score=7.9":         {Verdict: "spam", Probability: 0.999, Points: 7.9},
		"No, score=-3.0 required=5.0 tests=CHAFF_HAM||ham; probability=0.0000; score=-3.0":                     {Verdict: "ham", Points: -3},
		`No, score=1.0 required=5.0 tests=CHAFF_UNSURE|*|unsure; probability=0.0000; score=1.0; reason="a\nb"`: {Verdict: "unsure", Reason: "a\nb", Points: 1},
		`No, score=0.0 required=5.0 tests=CHAFF_HAM||"a; \u00e9\r\nb"; probability=0.0000; score=0.0`:          {Verdict: "a; é\r\nb"},
	} {
		var values []string
		for _, f := range j.Fields(spam.Full) {
			values = append(values, f.Value)
		}
		if got := strings.Join(values, "|"); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	trained := mailtest.Open(t, mailtest.Model(t))
	empty, err := classifier.New(classifier.Settings{})
	testkit.Check(t, err)
	for name, c := range map[string]struct {
		model         spam.Classifier
		message, want string
	}{
		"spam":                     {trained, mailtest.Spam(t), classifier.Spam},
		"ham":                      {trained, mailtest.Ham(t), classifier.Ham},
		"no model":                 {empty, mailtest.Spam(t), classifier.Unsure},
		"GTUBE in ham":             {trained, mailtest.Ham(t) + spam.GTUBE, classifier.Spam},
		"GTUBE with no model":      {empty, spam.GTUBE, classifier.Spam},
		"GTUBE across two windows": {empty, strings.Repeat("\n", mail.Window-30) + spam.GTUBE, classifier.Spam},
		"part of GTUBE":            {empty, spam.GTUBE[1:], classifier.Unsure},
	} {
		if _, j := filter(t, c.model, []byte(c.message)); j.Verdict != c.want || j.IsSpam() != (j.Points >= spam.Required) {
			t.Errorf("%s: got %v, want %s", name, j, c.want)
		}
	}
}

func TestFailuresWriteNothing(t *testing.T) {
	path := mailtest.Model(t)
	model := mailtest.Open(t, path)
	var out bytes.Buffer
	fails := func(what string, r io.Reader) {
		if _, err := spam.Filter(&out, r, model, spam.Full); err == nil || out.Len() > 0 {
			t.Errorf("%s: the error is %v, and %d bytes were written", what, err, out.Len())
		}
	}
	fails("a broken input", io.MultiReader(strings.NewReader("Subject: a\n"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	t.Setenv("TMPDIR", path)
	fails("nowhere to spool", bytes.NewReader(make([]byte, 2*mail.Window)))
	testkit.Check(t, os.Remove(path))
	fails("no model", strings.NewReader("Subject: a\n"))
}

func TestFailedWriteIsReported(t *testing.T) {
	r, w := io.Pipe()
	testkit.Check(t, r.Close())
	if _, err := spam.Filter(w, strings.NewReader("Subject: a\n"), mailtest.Open(t, mailtest.Model(t)), spam.Full); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the error is %v", err)
	}
}
