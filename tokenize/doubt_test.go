package tokenize

import (
	"bytes"
	"testing"

	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mail/markup"
	"github.com/chaff/chaff/internal/testkit"
)

// Doubt costs honest mail its evidence, so little of it may be in doubt.
func TestHonestPagesAreMostlySure(t *testing.T) {
	for _, folder := range []string{"today/server/ham", "today/campaigns", "today/receipts", "today/people"} {
		var walker mail.Walker
		var reader markup.Reader
		var sure, doubtful, pages, mostly int
		testkit.Files(t, folder, func(path string, data []byte) {
			reader.Reset()
			testkit.Must(walker.Walk(data, nil, func(p *mail.Part) {
				if p.Format != mail.HTML {
					return
				}
				page := reader.Read(p.Text)
				s, d := countWords(page.Text), countWords(page.Doubtful)
				sure, doubtful, pages = sure+s, doubtful+d, pages+1
				if d > s {
					mostly++
				}
				if page.Excess {
					t.Errorf("%s is past a limit", path)
				}
			}))
		})
		share := 100 * float64(doubtful) / float64(sure+doubtful)
		t.Logf("%s: %.1f%% of words are doubtful, and most of those on %d of %d pages", folder, share, mostly, pages)
		if share > 11 {
			t.Errorf("%s: too many words are doubtful", folder)
		}
	}
}

func countWords(text []byte) (n int) {
	for word := range bytes.FieldsSeq(text) {
		if bytes.ContainsAny(word, "aeiouAEIOU") {
			n++
		}
	}
	return n
}
