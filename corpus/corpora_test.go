package corpus_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/internal/testkit"
)

func TestPublicCorporaHaveTheirCounts(t *testing.T) {
	for _, c := range []struct {
		path               string
		documents, classes int // no classes: read as for classifying
	}{
		{"mime/mimekit/mbox/content-length.mbox.txt", 29, 0},
		{"mime/mimekit/mbox/issue1189.mbox.txt", 4, 0},
		{"mime/mimekit/mbox/simple.mbox.txt", 3, 0},
		{"mime/mimekit/mbox/unmunged.mbox.txt", 2, 0},
		{"mime/stalwart/maildir", 4, 0}, // and two that are deleted
		{"recent-spam", 191, 0},
		{"spamassassin", 6046, 2},
		{"spamassassin/index-train", 3023, 2},
		{"enron1", 5172, 2},
		{"enron1/index", 5172, 2},
		{"20news/train", 11314, 20},
		{"imdb/train.tsv", 25000, 2},
		{"sms", 5574, 2},
		{"youtube", 1956, 2},
		{"sib200/uk/train.tsv", 701, 7},
		{"sib200/zh/test.tsv", 204, 7},
	} {
		t.Run(c.path, func(t *testing.T) {
			all := documents(t, corpus.Options{Labelled: c.classes > 0}, "="+testkit.Public(t, c.path))
			classes := map[string]bool{"": true}
			for _, d := range all {
				classes[d.Label] = true
			}
			if len(all) != c.documents || len(classes)-1 != c.classes {
				t.Errorf("got %d documents in %d classes, want %d in %d", len(all), len(classes)-1, c.documents, c.classes)
			}
		})
	}
}

// spamAssassinMbox joins the corpus into an mbox that quotes nothing.
func spamAssassinMbox(t testing.TB) (messages [][]byte, path string) {
	t.Helper()
	for _, d := range documents(t, classifying(), "="+testkit.Public(t, "spamassassin/index")) {
		m := d.Data
		if !bytes.HasPrefix(m, []byte("From ")) {
			m = append([]byte(separator), m...)
		}
		messages = append(messages, append(m, '\n'))
	}
	path = filepath.Join(t.TempDir(), "mbox")
	must(t, os.WriteFile(path, bytes.Join(messages, nil), 0o600))
	return messages, path
}

func TestSpamAssassinAsOneMbox(t *testing.T) {
	want, path := spamAssassinMbox(t)
	got := documents(t, classifying(), "="+path)
	if len(got) != 6046 {
		t.Fatalf("got %d messages", len(got))
	}
	for i, d := range got {
		if !bytes.Equal(d.Data, want[i]) {
			t.Errorf("%s differs from its file", d.Source)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	_, box := spamAssassinMbox(b)
	for _, c := range [][2]string{{"mbox", box}, {"files", testkit.Public(b, "spamassassin/ham")}, {"TSV", testkit.Public(b, "imdb/train.tsv")}} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				size := 0
				for d, err := range corpus.Read([]corpus.Source{{Path: c[1]}}, classifying()) {
					if err != nil {
						b.Fatal(err)
					}
					size += len(d.Data)
				}
				b.SetBytes(int64(size))
			}
		})
	}
}
