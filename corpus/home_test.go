package corpus_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chaff/chaff/classifier"
	stamp "github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

const (
	ham, spam, unsure = classifier.Ham, classifier.Spam, classifier.Unsure

	// The folders of a home's Maildir.
	inbox, junk, trash, archive, sent = "", ".Junk", ".Trash", ".Archive", ".Sent"
)

// A home is a user's Maildir and model, on which stories are played.
type home struct {
	*testing.T
	dir      string
	now      time.Time
	count    int
	warnings []string
}

// A letter is a message in a home.
type letter struct {
	data   []byte
	folder string
	name   string
	read   bool
}

// newHome returns one that has been trained on 60 ham and 60 spam.
func newHome(t *testing.T) *home {
	h := emptyHome(t)
	for range 60 {
		h.arrives(inbox, h.message(ham)).isRead(h)
		h.arrives(junk, h.message(spam))
	}
	h.night()
	return h
}

// emptyHome returns one with no mail and no model.
func emptyHome(t *testing.T) *home {
	t.Parallel()
	h := &home{T: t, dir: t.TempDir(), now: time.Now()}
	must(t, os.MkdirAll(h.path("Maildir/new"), 0o700))
	return h
}

func (h *home) path(name string) string { return filepath.Join(h.dir, name) }

// message returns a new one with the words of a class, from a new sender unless
// the fields name one.
func (h *home) message(class string, fields ...string) []byte {
	h.count++
	_, rest, _ := bytes.Cut(testkit.Message(class, h.count), []byte("\n"))
	if !slices.ContainsFunc(fields, func(f string) bool { return strings.HasPrefix(f, "From:") }) {
		fields = append(fields, fmt.Sprintf("From: s%d@example.org", h.count))
	}
	return append([]byte(strings.Join(fields, "\n")+"\n"), rest...)
}

// stampedAs returns a message under chaff's stamp with some verdict.
func stampedAs(verdict string, message []byte) []byte {
	var b bytes.Buffer
	j := stamp.Judgement{Verdict: verdict, Points: map[string]float64{ham: -5, unsure: 2, spam: 9}[verdict]}
	testkit.Must(0, j.Stamp(&b, classifier.Document{Data: message}, stamp.Full))
	return b.Bytes()
}

// arrives delivers a message, unread.
func (h *home) arrives(folder string, message []byte) *letter {
	h.count++
	l := &letter{data: message, folder: folder, name: fmt.Sprint(h.count, ".host")}
	must(h, os.MkdirAll(filepath.Dir(l.path(h)), 0o700))
	must(h, os.WriteFile(l.path(h), message, 0o600))
	must(h, os.Chtimes(l.path(h), h.now, h.now))
	return l
}

func (l *letter) path(h *home) string {
	return h.path(filepath.Join("Maildir", l.folder, "cur", l.name+map[bool]string{false: ":2,", true: ":2,S"}[l.read]))
}

func (l *letter) change(h *home, folder string, read bool) *letter {
	old := l.path(h)
	l.folder, l.read = folder, read
	must(h, os.MkdirAll(filepath.Dir(l.path(h)), 0o700))
	must(h, os.Rename(old, l.path(h)))
	return l
}

func (l *letter) isRead(h *home) *letter                   { return l.change(h, l.folder, true) }
func (l *letter) isMovedTo(h *home, folder string) *letter { return l.change(h, folder, l.read) }
func (l *letter) isExpunged(h *home)                       { must(h, os.Remove(l.path(h))) }

// night trains on the account and any other sources, and starts the next day.
func (h *home) night(others ...corpus.Source) classifier.Report {
	h.Helper()
	opts := corpus.Options{Now: h.now, Warned: func(w string) { h.warnings = append(h.warnings, w) }}
	report, err := corpus.TrainWith(h.path("model"), classifier.Settings{}, opts, append(others, corpus.Source{Path: h.path("Maildir")})...)
	must(h, err)
	h.now = h.now.AddDate(0, 0, 1)
	h.withModel(func(f *models.File) error { return f.Check() })
	return report
}

func (h *home) withModel(use func(*models.File) error) {
	h.Helper()
	file := testkit.Must(models.Open(h.path("model")))
	must(h, use(file))
	must(h, file.Close())
}

// tells learns letters under a label, as the train command would.
func (h *home) tells(label string, letters ...*letter) {
	var named []corpus.Source
	for _, l := range letters {
		named = append(named, corpus.Source{Path: l.path(h), Label: label})
	}
	testkit.Must(corpus.Train(h.path("model"), named...))
}

func (h *home) explain(message []byte) (e classifier.Explanation) {
	h.withModel(func(f *models.File) (err error) {
		e, err = f.Explain(classifier.Document{Data: message})
		return err
	})
	return e
}

// holds checks what the model has of a letter: "nothing", or a label that may be
// "presumed" or "corrected".
func (h *home) holds(l *letter, want string) {
	h.Helper()
	m := h.explain(l.data).Learned
	got := m.Label
	switch {
	case m.Label == "":
		got = "nothing"
	case m.Corrected:
		got = "corrected " + got
	case m.Presumed:
		got = "presumed " + got
	}
	if got != want {
		h.Errorf("the model holds %s, want %s", got, want)
	}
}

func (h *home) calls(message []byte, verdicts ...string) {
	h.Helper()
	if got := h.explain(message).Verdict(); !slices.Contains(verdicts, got) {
		h.Errorf("the verdict is %s, want %v", got, verdicts)
	}
}

func (h *home) vouchesFor(message []byte, want bool) {
	h.Helper()
	got := slices.ContainsFunc(h.explain(message).Contributions, func(c classifier.Contribution) bool { return strings.Contains(c.Feature, "you") })
	if got != want {
		h.Errorf("the sender is vouched for: %v, want %v", got, want)
	}
}
