package server

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

// A heldLearner notes each batch for the shared model, and holds it until open is closed.
type heldLearner struct {
	*Store
	open    chan struct{}
	batches []string
}

func (l *heldLearner) Change(user string, batch []Change) ([]Result, error) {
	if user == "" {
		l.batches = append(l.batches, fmt.Sprintf("%d %q", len(batch), batch[0].Label))
		<-l.open
	}
	return l.Store.Change(user, batch)
}

func newCore(t *testing.T, models StoreConfig, config Config) *Core {
	models.Model, models.Users = mailtest.Model(t), t.TempDir()
	config.Store = testkit.Must(OpenStore(models))
	t.Cleanup(func() { testkit.Check(t, config.Store.Close()) })
	config.Learner = config.Store
	return New(config)
}

func heldCore(t *testing.T) (*Core, *heldLearner) {
	core := newCore(t, StoreConfig{}, Config{})
	learner := &heldLearner{Store: core.Store, open: make(chan struct{})}
	core.Learner = learner
	return core, learner
}

func numbered(n int) classifier.Document {
	return classifier.Document{Data: testkit.Message("spam", n)}
}

func TestQueuedChangesShareAnUpdateAndStallNoOtherUser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const forgets = 20
		core, learner := heldCore(t)
		for n := range forgets {
			testkit.Must(core.Store.shared.Learn("spam", numbered(n)))
		}
		var clients sync.WaitGroup
		learn := func(label string, n int, want error) {
			clients.Go(func() {
				if _, err := core.Learn(Request{}, label, numbered(n)); !errors.Is(err, want) {
					t.Errorf("learning %s gave %v, want %v", label, err, want)
				}
			})
			synctest.Wait()
		}
		learn("spam", 100, nil)
		outcomes := make([]Outcome, forgets+1) // the last repeats the first
		for n := range outcomes {
			clients.Go(func() { outcomes[n] = testkit.Must(core.Forget(Request{}, numbered(n%forgets))) })
			synctest.Wait()
		}
		learn("ham", 101, nil)
		learn(classifier.Unsure, 102, classifier.ErrLabel)

		testkit.Must(core.Learn(Request{User: "ann"}, "spam", numbered(103)))
		close(learner.open)
		clients.Wait()
		if want := []string{`1 "spam"`, `2 "ham"`, `21 ""`}; !slices.Equal(learner.batches, want) {
			t.Errorf("the batches are %v, want %v", learner.batches, want)
		}
		if want := append(slices.Repeat([]Outcome{Forgotten}, forgets), Unknown); !slices.Equal(outcomes, want) {
			t.Errorf("the outcomes are %v", outcomes)
		}
		known := testkit.Must(core.Store.shared.Forget(numbered(0), numbered(forgets-1), numbered(100), numbered(101), numbered(102)))
		if !slices.Equal(known, []bool{false, false, true, true, false}) {
			t.Errorf("the model knows %v", known)
		}
	})
}

func TestStuckLearningIsTemporaryAndStopsNoMail(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, learner := heldCore(t)
		for n := range 40 {
			if _, err := core.Learn(Request{}, "spam", numbered(n)); !errors.Is(err, ErrTryLater) {
				t.Fatalf("the error is %v", err)
			}
		}
		testkit.Check(t, core.Health())
		close(learner.open)
		time.Sleep(time.Second)
		synctest.Wait()
		if len(learner.batches) != 1 {
			t.Errorf("changes whose clients had left were begun: %v", learner.batches)
		}
	})
}

func TestQueuedChangesToOneDocumentKeepTheirOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, learner := heldCore(t)
		var clients sync.WaitGroup
		for _, label := range []string{"ham", "", "spam"} {
			clients.Go(func() { testkit.Must(core.change(Request{}, label, numbered(1))) })
			synctest.Wait()
		}
		close(learner.open)
		clients.Wait()
		if !testkit.Must(core.Store.shared.Forget(numbered(1)))[0] {
			t.Errorf("the correction is lost, after the batches %v", learner.batches)
		}
	})
}

func TestWaitingChangesOfLargeMessagesStallNoOtherUser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, learner := heldCore(t)
		large := func(n int) classifier.Document {
			return classifier.Document{Data: bytes.Repeat(numbered(n).Data, Small/100)}
		}
		var clients sync.WaitGroup
		for n := range 20 {
			clients.Go(func() { testkit.Must(core.Learn(Request{}, "spam", large(n))) })
		}
		synctest.Wait()
		testkit.Must(core.Learn(Request{User: "ann"}, "spam", large(20)))
		close(learner.open)
		clients.Wait()
	})
}

func TestLockedModelsStallNoOther(t *testing.T) {
	core := newCore(t, StoreConfig{}, Config{Timeout: time.Minute})
	var clients sync.WaitGroup
	defer clients.Wait()
	for n := range 2 * cap(core.Store.updating.small) {
		locked := Request{User: fmt.Sprint("user", n)}
		testkit.Must(core.Learn(locked, "spam", numbered(1)))
		lock := flock.New(core.Store.Path(locked.User))
		testkit.Check(t, lock.Lock())
		defer func() { testkit.Check(t, lock.Close()) }()
		clients.Go(func() { testkit.Must(core.Learn(locked, "spam", numbered(2))) })
	}
	testkit.Must(core.Learn(Request{User: "ann"}, "spam", numbered(3)))
}
