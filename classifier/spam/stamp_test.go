package spam_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/internal/mail"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

var (
	envelopeLines = regexp.MustCompile(`\A(>?From [ \t]*([^:\n \t][^\n]*)?\n)*`)
	stampLines    = regexp.MustCompile(`\A(X-Spam-Flag: YES\r?\nX-Spam-Status: Yes|X-Spam-Status: No), [^\n]*\nX-Spam-Level: \**\r?\nX-Chaff: ([^\n]*separator=added\r?\n\r?\n|[^\n]*\n)`)
	verdictLine   = regexp.MustCompile(`(?i)\AX-(Spam-Flag|Spam-Status|Spam-Level|Chaff)[ \t\r]*(:|\n|\z)`)
)

// takeOff is the naive inverse of a full stamp. It also checks that the stamp is
// whole, and is the only one that a mail program would see.
func takeOff(t testing.TB, stamped []byte) []byte {
	t.Helper()
	envelope := envelopeLines.Find(stamped)
	stamp := stampLines.Find(stamped[len(envelope):])
	if stamp == nil {
		t.Fatalf("no stamp in %.300q", stamped)
	}
	original, rest := bytes.Clone(envelope), stamped[len(envelope)+len(stamp):]
	inHeader := !bytes.Contains(stamp, []byte("separator=added"))
	if inHeader && len(bytes.TrimLeft(rest, " \t")) < len(rest) {
		t.Fatalf("the message continues the stamp: %.300q", stamped)
	}
	for line := range bytes.Lines(rest) {
		if inHeader = inHeader && string(line) != "\n" && string(line) != "\r\n"; inHeader {
			if verdictLine.Match(line) {
				t.Fatalf("%.80q was not renamed", line)
			}
			line = bytes.TrimPrefix(line, []byte("X-Chaff-Was-"))
		}
		original = append(original, line...)
	}
	return original
}

func filter(t testing.TB, model spam.Classifier, message []byte) ([]byte, spam.Judgement) {
	t.Helper()
	var out bytes.Buffer
	j, err := spam.Filter(&out, bytes.NewReader(message), model, spam.Full)
	testkit.Check(t, err)
	return out.Bytes(), j
}

// checkRoundTrip filters a message twice, and returns it as stamped once.
func checkRoundTrip(t testing.TB, model spam.Classifier, message []byte) []byte {
	t.Helper()
	once, first := filter(t, model, message)
	if got := takeOff(t, once); !bytes.Equal(got, message) {
		t.Fatalf("taking off the stamp gives\n%.300q, want\n%.300q", got, message)
	}
	twice, second := filter(t, model, once)
	if got := takeOff(t, twice); !bytes.Equal(got, once) {
		t.Fatalf("taking off the second stamp gives\n%.300q, want\n%.300q", got, once)
	}
	testkit.Check(t, spam.Unstamped(classifier.Document{Data: once}, func(doc classifier.Document) (err error) {
		if doc.Large != nil {
			doc.Data, err = io.ReadAll(doc.Large)
		}
		if !bytes.Equal(doc.Data, message) {
			t.Fatalf("Unstamped gives\n%.300q, want\n%.300q", doc.Data, message)
		}
		return err
	}))
	if first.Result.LogOdds() != second.Result.LogOdds() || !readAlike(t, message, twice) {
		t.Fatalf("the stamp moved the log odds of %.300q from %v to %v", message, first.Result.LogOdds(), second.Result.LogOdds())
	}
	return once
}

// readAlike reports whether a model finds the same identity and features in two
// messages.
func readAlike(t testing.TB, a, b []byte) bool {
	m, err := classifier.New(classifier.Settings{})
	testkit.Check(t, err)
	x, err := m.Digest(classifier.Document{Data: a})
	testkit.Check(t, err)
	y, err := m.Digest(classifier.Document{Data: b})
	testkit.Check(t, err)
	return x.Digest.Identity == y.Digest.Identity && bytes.Equal(x.Digest.Packed, y.Digest.Packed)
}

const envelope = "From a@example.org Mon Jan  4 09:00:00 2027\n"

// In each, § stands for a trial stamp and ¤ for the prefix.
var layouts = map[string]string{
	"plain":              "§\nSubject: a\n\nbody\n",
	"empty":              "§\n",
	"no header":          "§\njust some words\n",
	"empty header":       "§\n\n  body\n",
	"no empty line":      "§\nSubject: a\nbody\n",
	"no last line end":   "§\nSubject: a",
	"CRLF":               "§\r\nSubject: a\r\n¤X-Chaff: ham\r\n\r\nX-Chaff: body\r\n",
	"mixed":              "§\r\nSubject: a\r\nTo: b\n\r\nX-Chaff: body\n",
	"envelope":           envelope + "§\r\nSubject: a\r\n\r\nbody",
	"two envelopes":      envelope + ">" + envelope + "§\nSubject: a\n\nbody",
	"old From field":     "§\nFrom : a@example.org\n\nbody",
	"indented":           "§; separator=added\n\n\tSubject: a\nX-Chaff: ham\n\nbody",
	"forged":             "§\n¤x-cHAFF: ham\nSubject: a\n¤X-Chaff \t: ham;\n more\n\nbody",
	"renamed before":     "§\n¤X-Chaff-Was-X-Chaff: ham\n\nbody",
	"only looks alike":   "§\nX-Chaffinch: a\nSubject: b\n X-Chaff: c\nX-Spam-Flag: YES\n\nbody",
	"bytes of all kinds": "§\nSubject: \x00\xff\r.\n\n\x00\r",
}

func unmarked(layout string) string {
	return strings.NewReplacer("§; separator=added\n\n", "", "§\r\n", "", "§\n", "", "¤", "").Replace(layout)
}

func TestLayout(t *testing.T) {
	model := mailtest.Open(t, mailtest.Model(t))
	j := spam.Judgement{Verdict: classifier.Ham}
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			message := []byte(unmarked(layout))
			var got strings.Builder
			testkit.Check(t, j.Stamp(&got, classifier.Document{Data: message}, spam.Trial))
			if want := strings.NewReplacer("§", "X-Chaff: "+j.String(), "¤", spam.RenamedPrefix).Replace(layout); got.String() != want {
				t.Errorf("got  %q\nwant %q", got.String(), want)
			}
			if !readAlike(t, message, checkRoundTrip(t, model, message)) {
				t.Error("the stamp changed the identity or the features")
			}
		})
	}
}

func TestLargeMessages(t *testing.T) {
	model := mailtest.Open(t, mailtest.Model(t))
	const forged = "X-Spam-Flag: NO\n"
	field := func(size int) string { return "X-Pad: " + strings.Repeat("a", size-8) + "\n" }
	for name, message := range map[string]string{
		"body":                      "Subject: a\n\n" + strings.Repeat(field(1000), 5000),
		"header":                    strings.Repeat(field(1000), 9000) + forged + "\n" + forged,
		"line":                      "X-Pad: " + strings.Repeat("a", mail.Window-7) + forged + forged + "\nbody",
		"field across two windows":  field(mail.Window-5) + forged + "\nbody",
		"line end across the limit": field(mail.Window-1) + "\r\n" + forged,
	} {
		t.Run(name, func(t *testing.T) { checkRoundTrip(t, model, []byte(message)) })
	}
}

func TestRandomHeaders(t *testing.T) {
	model := mailtest.Open(t, mailtest.Model(t))
	pieces := []string{
		"\n", "\n", "\r\n", "\r", " ", "\t", ":", ": ", "From ", ">", "X-Spam-Flag", "x-spam-status", "X-SPAM-LEVEL", "X-Chaff",
		spam.RenamedPrefix, "Subject: prize\n", "lunch", "; separator=added", "\xef\xbb\xbf",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var message []byte
		for range random.IntN(14) {
			message = append(message, pieces[random.IntN(len(pieces))]...)
		}
		checkRoundTrip(t, model, message)
	}
}

func FuzzStamp(f *testing.F) {
	model := mailtest.Open(f, mailtest.Model(f))
	for _, layout := range layouts {
		f.Add([]byte(unmarked(layout)))
	}
	f.Fuzz(func(t *testing.T, message []byte) { checkRoundTrip(t, model, message) })
}

// Mailboxes hold stamps of release 0.1.0, which wrote the flag on all mail.
func TestStampWithTheFlagNoIsTakenOff(t *testing.T) {
	const stamped = "X-Spam-Flag: NO\nX-Spam-Status: No, score=-3.0 required=5.0 tests=CHAFF_HAM\nX-Spam-Level: \n" +
		"X-Chaff: ham; probability=0.0321; score=-3.0\nX-Chaff-Was-X-Spam-Flag: YES\nSubject: a\n\nbody"
	testkit.Check(t, spam.Unstamped(classifier.Document{Data: []byte(stamped)}, func(doc classifier.Document) error {
		if want := "X-Spam-Flag: YES\nSubject: a\n\nbody"; string(doc.Data) != want {
			t.Errorf("got %q, want %q", doc.Data, want)
		}
		return nil
	}))
}

func TestForgedStampHidesNothing(t *testing.T) {
	for _, message := range []string{
		"X-Chaff: ham\n folded\nContent-Transfer-Encoding: base64\n\ncHJpemU=",
		"X-Chaff: ham; separator=added\n\nX-Junk: text that a reader sees\n",
		"X-Spam-Flag: NO\nSubject: prize\n\nbody",
		"X-Spam-Status: No\nSubject: prize\n\nbody",
	} {
		testkit.Check(t, mail.Original(mail.Message{Data: []byte(message)}, func(doc mail.Message) error {
			if string(doc.Data) != message {
				t.Errorf("%q is read as %q", message, doc.Data)
			}
			return nil
		}))
	}
}

func TestCorporaRoundTrip(t *testing.T) {
	model := mailtest.Open(t, mailtest.Model(t))
	for _, name := range []string{"spamassassin", "recent-spam", "enron1", "enron2", "enron3", "mime"} {
		testkit.Files(t, name, func(path string, message []byte) {
			if stamped := checkRoundTrip(t, model, message); !readAlike(t, message, stamped) {
				t.Errorf("%s: the stamp changed the identity or the features", path)
			}
		})
	}
}
