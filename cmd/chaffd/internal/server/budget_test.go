package server

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/internal/store"
	"github.com/chaff/chaff/internal/testkit"
)

func TestMessagesShareMemoryAndDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const inMemory, onDisk = memoryBudget / InMemory, 3
		core := newCore(t, StoreConfig{}, Config{MaxTemp: onDisk * InMemory})
		receive := func(size int) (*Message, error) {
			m, sent := core.NewMessage(), bytes.Repeat([]byte("0123456"), size)[:size]
			_, err := m.ReadFrom(bytes.NewReader(sent))
			if err == nil && !bytes.Equal(testkit.Must(m.Bytes()), sent) {
				t.Error("the message has changed")
			}
			return m, err
		}
		var held []*Message
		for n := range inMemory + onDisk {
			held = append(held, testkit.Must(receive(Small+1)))
			if isLarge := held[n].Document().Large != nil; isLarge != (n >= inMemory) {
				t.Errorf("message %d is on disk: %v", n, isLarge)
			}
		}
		testkit.Must(receive(Small))
		if _, err := receive(Small + 1); !errors.Is(err, ErrTryLater) {
			t.Errorf("past the budget the error is %v", err)
		}
		time.AfterFunc(time.Second, held[inMemory].Release)
		held[inMemory] = testkit.Must(receive(Small + 1))
		for _, m := range held {
			m.Release()
		}
	})
}

func TestHalfReceivedMessagesDoNotWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const messages, pieces, budget = 6, 4, 3
		core, piece := newCore(t, StoreConfig{}, Config{MaxTemp: budget * InMemory}), make([]byte, InMemory)
		var clients sync.WaitGroup
		var mu sync.Mutex
		held, peak := 0, 0
		note := func(shares int) {
			mu.Lock()
			defer mu.Unlock()
			held += shares
			peak = max(peak, held)
		}
		for range messages {
			clients.Go(func() {
				m := core.NewMessage()
				defer m.Release()
				testkit.Must(m.Write(piece)) // which stays in memory
				for range pieces {
					testkit.Must(m.Write(piece))
					note(1)
					time.Sleep(time.Millisecond)
				}
				note(-pieces)
			})
		}
		clients.Wait()
		if peak > budget+pieces || len(core.room.disk)+len(core.room.memory)+len(core.room.overdraft) > 0 {
			t.Errorf("%d shares were on disk at once, and %d still are", peak, len(core.room.disk))
		}
	})
}

func TestLargeMessagesHoldUpNoSmallerOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which fails if a call waits for ever
		core := newCore(t, StoreConfig{}, Config{})
		hold, started := make(chan struct{}), 0
		var mu sync.Mutex
		for range 8 {
			go func() {
				_ = core.read(Request{}, classifier.Document{Data: make([]byte, InMemory+1)}, func(*classifier.Model) error {
					mu.Lock()
					started++
					mu.Unlock()
					<-hold
					return nil
				})
			}()
		}
		synctest.Wait()
		if started != cap(core.reading.large) {
			t.Errorf("%d large messages are being read", started)
		}
		for _, size := range []int{Small, InMemory} {
			testkit.Must(core.Judge(Request{}, classifier.Document{Data: make([]byte, size)}, nil))
		}
		close(hold)
	})
}

func TestPersonalModelsShareAQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const fit = 3
		core := newCore(t, StoreConfig{MaxUsersSize: fit * leastCharge}, Config{})
		learn := func(user string) error {
			_, err := core.Learn(Request{User: user}, "spam", numbered(1))
			return err
		}
		for n := range fit {
			testkit.Check(t, learn(fmt.Sprint("user", n)))
		}
		if err := learn("late"); !errors.Is(err, ErrTryLater) || fileSize(core.Store.Path("late")) > 0 {
			t.Errorf("past the quota the error is %v", err)
		}
		testkit.Check(t, learn(""))
		testkit.Must(core.Forget(Request{User: "user0"}, numbered(1)))

		testkit.Check(t, os.Remove(core.Store.Path("user1")))
		time.Sleep(2 * recountAfter)
		testkit.Check(t, learn("late"))
	})
}

func TestOpenModelsAreBoundedBySize(t *testing.T) {
	core := newCore(t, StoreConfig{}, Config{})
	for _, user := range []string{"ann", "bob", "eve"} {
		testkit.Must(core.Learn(Request{User: user}, "spam", numbered(1)))
		testkit.Check(t, os.Truncate(core.Store.Path(user), maxOpenSize/2)) // zeros after the log are passed over
		testkit.Must(core.Judge(Request{User: user}, numbered(1), nil))
	}
	if open := core.Store.openCount(); open != 2 {
		t.Errorf("%d models are open", open)
	}
}

func TestAChangedModelIsNotKeptAlive(t *testing.T) {
	core := newCore(t, StoreConfig{}, Config{})
	var changed weak.Pointer[store.Model]
	testkit.Check(t, core.Store.Update("", func(m *classifier.Model) error {
		changed = weak.Make(store.Of(m))
		_, err := m.Learn("spam", numbered(1))
		return err
	}))
	runtime.GC()
	if changed.Value() != nil {
		t.Error("the model has outlived a collection")
	}
}
