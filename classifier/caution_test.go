package classifier_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/testkit"
)

// ownWords returns n made-up words that all belong to one class.
func ownWords(class string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, " %s%d", class, i%40)
	}
	return b.String()
}

func blatant() classifier.Document {
	return plain("From: sender1@example.org\n\n" + ownWords(spam, 40))
}

// broad returns a model whose ham and spam each range from the usual to what is
// much like the other.
func broad() *classifier.Model {
	docs := some(200, ham, spam)
	for i := range docs {
		d, other := &docs[i], map[string]string{ham: spam, spam: ham}
		theirs := strings.Fields(string(message(other[d.label], 5000+i).Data))
		d.doc.Data = append(d.doc.Data, strings.Join(theirs[len(theirs)-i%41:], " ")...)
	}
	return mailModel(docs...)
}

func TestCautionFadesAsTheHamBroadens(t *testing.T) {
	before, after := mailModel(some(200, ham, spam)...).Info(), broad().Info()
	if !before.NarrowHam || after.NarrowHam || after.Caution > before.Caution/2 {
		t.Errorf("got %+v, and with broad ham %+v", before, after)
	}
}

func TestCautionChangesOnlyTheOddsOfSpam(t *testing.T) {
	m := mailModel(some(100, ham, spam)...)
	for n := range 50 {
		if e := testkit.Must(m.Explain(message(ham, 1e6+n))); e.Caution != 0 {
			t.Errorf("ham has a caution of %v", e.Caution)
		}
		e := testkit.Must(m.Explain(message(spam, 1e6+n)))
		if e.Label != spam || e.Caution >= 0 || (e.Verdict() == spam) != (e.Probability(spam) >= 0.99) {
			t.Errorf("spam is %s at %v, with a caution of %v", e.Verdict(), e.Probability(spam), e.Caution)
		}
	}
}

func TestCorrectingOnlySpamRaisesTheCaution(t *testing.T) {
	m := broad()
	caution := func() float64 { return m.Info().Caution }
	before := caution()
	for i := range 10 {
		testkit.Must(m.Learn(spam, message(strings.Repeat("x", i+1), 0)))
	}
	raised := caution()
	for i := range 10 {
		testkit.Must(m.Learn(ham, message(ham, 1000+i)))
	}
	if raised <= before+0.1 || caution() >= raised {
		t.Errorf("the caution went from %v to %v, and with as much ham to %v", before, raised, caution())
	}
}
