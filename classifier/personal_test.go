package classifier_test

import (
	"math"
	"sync"
	"testing"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/internal/testkit"
)

func TestAClassThatTheBaseLacksLeavesItsVerdictsAlone(t *testing.T) {
	for _, classes := range [][]string{{ham, spam}, {ham, spam, "bills"}} {
		shared := mailModel(some(100, classes...)...)
		for _, label := range []string{"a", "junk", "zoo"} { // before, between and after the others
			personal := testkit.Must(mailModel().Over(shared))
			testkit.Must(personal.Learn(label, message("news", 1)))
			for n := range 50 {
				for _, class := range classes {
					doc := message(class, 1e6+n)
					// Any document that is learned moves the odds a little, and so what lies on the cutoff.
					if want := testkit.Must(shared.Classify(doc)); math.Abs(want.SpamMargin()) > 0.1 {
						wantVerdict(t, personal, doc, want.Verdict(), "")
					}
				}
			}
			wantVerdict(t, personal, message("news", 1), label, "")
		}
	}
}

func TestTwoModelsMayEachLieOverTheOther(t *testing.T) {
	a, b := mailModel(some(20, ham, spam)...), mailModel(some(20, ham, spam)...)
	var all sync.WaitGroup
	for _, m := range []*classifier.Model{testkit.Must(a.Over(b)), testkit.Must(b.Over(a))} {
		all.Go(func() {
			for n := range 100 {
				testkit.Must(m.Learn(spam, message(spam, 1000+n)))
			}
		})
		all.Go(func() {
			for range 500 {
				testkit.Must(m.Classify(message(ham, 1e6)))
			}
		})
	}
	all.Wait()
	if got := a.Info().Documents[spam] + b.Info().Documents[spam]; got != 240 {
		t.Errorf("they hold %d spam", got)
	}
}

func TestAPersonalChangeHoldsNoLockOnItsBase(t *testing.T) {
	shared := mailModel(some(20, ham, spam)...)
	personal := testkit.Must(mailModel().Over(shared))
	var learner sync.WaitGroup
	store.Of(personal).Alter(func() { // which stops the change when it has done its refit
		learner.Go(func() { testkit.Must(personal.Learn(spam, message("news", 1))) })
		for n := range 50 {
			testkit.Must(shared.Learn(ham, message(ham, 1000+n)))
			wantVerdict(t, shared, message(ham, 1e6), ham, "")
		}
	})
	learner.Wait()
}
