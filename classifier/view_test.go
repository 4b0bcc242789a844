package classifier_test

import (
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
)

func page(html string) classifier.Document {
	return plain("From: sender1@example.org\nContent-Type: text/html\n\n" + html)
}

// long returns the text of some made-up messages.
func long(class string) (text string) {
	for n := range 12 {
		text += string(message(class, 1e6+n).Data[100:])
	}
	return text
}

func TestWhichTextDecides(t *testing.T) {
	m := mailModel(some(100, ham, spam)...)
	for _, c := range []struct{ name, html, label, text string }{
		{"hidden ham", ownWords(spam, 40) + "<p hidden>" + long(ham), spam, classifier.ShownText},
		{"hidden spam", "word1 word2 <p hidden>" + long(spam), spam, classifier.DoubtfulText},
		{"ham below spam", ownWords(spam, 40) + "<p>" + long(ham), spam, classifier.OpeningText},
		{"ham alone", long(ham), ham, classifier.ShownText},
	} {
		e := testkit.Must(m.Explain(page(c.html)))
		sum := e.PriorLogOdds + e.Baseline
		for _, part := range e.Contributions {
			sum += part.LogOdds
		}
		if e.Label != c.label || e.Text != c.text || !near(sum, e.LogOdds(), 1e-9) {
			t.Errorf("%s: got %s by the %s text, at %v of %v", c.name, e.Label, e.Text, sum, e.LogOdds())
		}
	}
}

func TestDoubtfulTextNeverVouches(t *testing.T) {
	m := mailModel(some(100, ham, spam)...)
	for n := range 100 {
		shown := string(message([]string{ham, spam}[n%2], 1e6+n).Data) + "<p hidden>unheardof "
		without := testkit.Must(m.Classify(page(shown))).LogProbability(spam)
		if with := testkit.Must(m.Classify(page(shown + string(message(ham, 2e6+n).Data[100:])))).LogProbability(spam); with < without-1e-9 {
			t.Errorf("hidden ham took ln P(spam) from %v to %v", without, with)
		}
	}
}

func TestForwardingSpamDoesNotCondemnTheSender(t *testing.T) {
	const from = "From: Colleague <colleague@firm.example>\nX-Mailer: Rare 1.0\n"
	m := mailModel(some(100, ham, spam)...)
	testkit.Must(m.Learn(spam, plain(from+"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee this.\n--b\n"+
		"Content-Type: message/rfc822\n\n"+string(message("scam", 1).Data)+"--b--\n")))
	for _, c := range testkit.Must(m.Explain(plain(from + "\nword1 word2 word3"))).Contributions {
		if c.Feature == "from: colleague" || c.Feature == "x-mailer: rare" {
			t.Errorf("%q was learned", c.Feature)
		}
	}
}
