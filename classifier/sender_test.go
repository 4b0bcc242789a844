package classifier_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

// spammy returns a message with the text of a spam, under these fields.
func spammy(n int, fields ...string) classifier.Document {
	_, body, _ := bytes.Cut(testkit.Message(spam, 1000+n), []byte("\n\n"))
	return plain(fmt.Sprintf("%s\nSubject: note %d\n\n%s", strings.Join(fields, "\n"), n, body))
}

func trainWith(m *classifier.Model, fill func(*classifier.Batch) error) classifier.Report {
	batch := m.NewBatch()
	testkit.Must(0, fill(batch))
	return testkit.Must(m.Train(batch))
}

func send(m *classifier.Model, fields ...string) {
	trainWith(m, func(b *classifier.Batch) error {
		return b.AddSent(plain("From: Me <me@home.example>\n" + strings.Join(fields, "\n") + "\n\nhello"))
	})
}

// credit returns the reason that explain gives for vouching for a message's sender.
func credit(t *testing.T, m *classifier.Model, doc classifier.Document) (reason string) {
	t.Helper()
	e := testkit.Must(m.Explain(doc))
	sum := e.PriorLogOdds + e.Baseline
	for _, c := range e.Contributions {
		sum += c.LogOdds
		if strings.Contains(c.Feature, "you have") || strings.Contains(c.Feature, "of yours") {
			reason = c.Feature
		}
	}
	if !near(sum, e.LogOdds(), 1e-9) {
		t.Errorf("the contributions add up to %v, not %v", sum, e.LogOdds())
	}
	return reason
}

func TestWhoIsVouchedFor(t *testing.T) {
	const ann, answers, wrote = "From: Ann <ANN@example.org>", "it answers a message of yours", "you have written to its sender"
	m := mailModel(some(200, ham, spam)...)
	send(m, `To: "Lee, Ann" <ann@example.org>, me@home.example`, "Cc: friends: bob@example.org;, talk@lists.example", "Message-ID: <1@home.example>")
	send(m, "To: pest@example.net", "Auto-Submitted: auto-replied", "Message-ID: <2@home.example>")
	trainWith(m, func(b *classifier.Batch) error {
		b.AddList("talk@lists.example")
		return nil
	})
	for fields, want := range map[string]string{
		ann + "\nIn-Reply-To: <1@home.example>":                               answers,
		ann + "\nReferences: <0@example.org> <1@home.example>":                answers,
		ann + "\nIn-Reply-To: <2@home.example>":                               wrote,
		ann:                                                                   wrote,
		"From: bob@example.org":                                               wrote,
		"From: eve@example.net\nIn-Reply-To: <1@home.example>":                "",
		`From: "ann@example.org" <eve@example.net>`:                           "",
		"From: pest@example.net\nIn-Reply-To: <2@home.example>":               "",
		"From: me@home.example\nIn-Reply-To: <1@home.example>":                "",
		"From: talk@lists.example\nIn-Reply-To: <1@home.example>":             "",
		ann + "\nIn-Reply-To: <1@home.example>\nList-Id: <talk.example>":      "",
		ann + "\nIn-Reply-To: <1@home.example>\nAuto-Submitted: auto-replied": "",
		"Authentication-Results: mx; dmarc=fail\n" + ann:                      "",
	} {
		doc := spammy(0, fields)
		for _, form := range []classifier.Document{doc, testkit.Must(m.Digest(doc))} {
			if got := credit(t, m, form); got != want {
				t.Errorf("%q is vouched for by %q, want %q", fields, got, want)
			}
		}
		if verdict := testkit.Must(m.Classify(doc)).Verdict(); want == answers && verdict == spam || want == "" && verdict != spam {
			t.Errorf("%q is %s", fields, verdict)
		}
	}
}

func TestTheLatestActDecidesASendersStanding(t *testing.T) {
	const ann = "From: ann@example.org"
	m := mailModel(some(200, ham, spam)...)
	want := func(after string, vouched bool) {
		t.Helper()
		if got := credit(t, m, spammy(0, ann)); (got != "") != vouched {
			t.Errorf("after %s, the credit is %q", after, got)
		}
		testkit.Check(t, m.Check())
	}
	send(m, "To: ann@example.org", "Message-ID: <1@home.example>")
	want("writing to her", true)
	testkit.Must(m.Learn(spam, spammy(1, ann)))
	want("junking her mail", false)
	send(m, "To: ann@example.org", "Message-ID: <1@home.example>")
	want("reading the same sent message again", false)
	testkit.Must(m.Forget(spammy(1, ann)))
	want("undoing the correction", true)
	train(m, labelled{spam, spammy(2, ann)}, labelled{spam, spammy(3, ann)})
	want("a batch of her mail as spam", false)
	send(m, "To: ann@example.org", "Message-ID: <2@home.example>")
	want("writing to her again", true)
}

func TestOneRescueOutweighsWhatAFilterJunked(t *testing.T) {
	const news = "From: news@shop.example\nList-Unsubscribe: <https://shop.example/>"
	m := mailModel(some(200, ham, spam)...)
	junked := func(b *classifier.Batch) (err error) {
		for n := range 7 {
			err = b.Presume(spam, spammy(n, news))
		}
		return err
	}
	trainWith(m, junked)
	wantVerdict(t, m, spammy(7, news), spam, "")
	if r := testkit.Must(m.Learn(ham, spammy(0, news))); r.Moved != 1 || r.Withdrawn != 6 {
		t.Errorf("the rescue reports %+v", r)
	}
	if r := trainWith(m, junked); r.Outweighed != 7 || r.New != 0 {
		t.Errorf("the next scan reports %+v", r)
	}
	wantVerdict(t, m, spammy(0, news), ham, "")
	if testkit.Must(m.Classify(spammy(7, news))).Verdict() == spam {
		t.Error("the next issue is spam")
	}
	testkit.Check(t, m.Check())
}

func TestNotesAreStoredButNotExported(t *testing.T) {
	path, reply := t.TempDir()+"/model", spammy(0, "From: ann@example.org")
	testkit.Check(t, models.Create(path, func(w io.Writer) error { return models.Write(w, mailModel(some(50, ham, spam)...)) }))
	file := testkit.Must(models.Open(path))
	defer func() { testkit.Check(t, file.Close()) }()
	var before bytes.Buffer
	testkit.Check(t, file.Update(func(m *classifier.Model) error {
		defer send(m, "To: ann@example.org")
		return models.Export(&before, m)
	}))
	testkit.Check(t, file.Check())
	testkit.Check(t, file.View(func(m *classifier.Model) error {
		var whole, export bytes.Buffer
		testkit.Check(t, errors.Join(models.Write(&whole, m), models.Export(&export, m)))
		if credit(t, m, reply) == "" || credit(t, testkit.Must(models.Decode(whole.Bytes())), reply) == "" {
			t.Error("the note was lost")
		}
		if !bytes.Equal(export.Bytes(), before.Bytes()) || bytes.Contains(whole.Bytes(), []byte("ann@")) {
			t.Error("the export or the model shows whom the user writes to")
		}
		return nil
	}))
}

func TestNotesStayWithinTheSizeCap(t *testing.T) {
	m := trained(classifier.Settings{MaxSize: 100_000}, some(200, ham, spam)...)
	trainWith(m, func(b *classifier.Batch) (err error) {
		for n := range 20_000 {
			err = b.AddSent(plain(fmt.Sprintf("To: %d@example.org\n\nhello", n)))
		}
		return err
	})
	var whole bytes.Buffer
	if testkit.Check(t, errors.Join(models.Write(&whole, m), m.Check())); whole.Len() > 100_000 {
		t.Errorf("the model has %d bytes", whole.Len())
	}
}
