package cluster

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

func TestHostsLearnWhatOneHostWould(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	hosts := []*host{startHost(t, r), startHost(t, r), startHost(t, r)}
	for n := range 45 {
		hosts[n%3].tell(lesson(n))
	}
	converge(alone(t, 0, 45), hosts...)

	message := testkit.Message("spam", 1000)
	for i, c := range []struct {
		user, label string
		want        server.Outcome
	}{
		{"", "spam", server.Learned}, {"", "ham", server.Moved}, {"", "", server.Forgotten}, {"", "", server.Unknown},
		{"nobody", "", server.Unknown}, {"ann", "ham", server.Learned}, {"ann", "", server.Forgotten},
	} {
		if got := hosts[i%3].tell(c.user, c.label, message); got != c.want {
			t.Errorf("change %d: got %q, want %q", i, got, c.want)
		}
	}
	converge(hosts[0].content(), hosts...)
	if !absent(filepath.Join(hosts[0].users, "nobody.chaff")) {
		t.Error("forgetting created a model")
	}
	for _, m := range testkit.Must(r.XRange(t.Context(), streamKey, "-", "+").Result()) {
		if change, _ := m.Values["change"].(string); strings.Contains(change, "word") || strings.Contains(change, "sender") {
			t.Fatalf("entry %s holds text", m.ID)
		}
	}
}

func TestQueuedForgetsAreOneEntry(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a, b, single := startHost(t, r).teach(0, 20), startHost(t, r), newHost(t, "").train(0, 20)
	var batch []server.Change
	for _, n := range []int{0, 1, 1000, 1} {
		_, _, message := lesson(n)
		batch = append(batch, server.Change{Digest: digestOf(message), Deadline: time.Now().Add(patience)})
	}
	got, want := testkit.Must(a.Change("", batch)), testkit.Must(single.open().Change("", batch))
	if !slices.Equal(got, want) || r.entries() != 22 {
		t.Errorf("got %v, want %v; the stream has %d entries", got, want, r.entries())
	}
	converge(single.content(), a, b)
}

func TestAnEntryThatIsRefusedBlocksNobody(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a, b := startHost(t, r).teach(0, 10), startHost(t, r)
	digest := digestOf(testkit.Message("spam", 1000))
	if _, err := a.try("", classifier.Unsure, digest); !errors.Is(err, classifier.ErrLabel) || r.entries() != 11 {
		t.Fatalf("a bad label gave %v, and the stream has %d entries", err, r.entries())
	}
	cut := *digest
	cut.Packed = cut.Packed[:5]
	for _, c := range []change{{user: "", label: classifier.Unsure, digest: *digest}, {user: "eve", label: classifier.Unsure, digest: *digest}, {user: "ann", label: "spam", digest: cut}} {
		before := a.now()
		at := testkit.Must(a.redis.append(t.Context(), before.at, c))
		if done := testkit.Must(a.await(t.Context(), at, before)); done.refusal == nil {
			t.Errorf("%s was learned for %q", c.label, c.user)
		}
	}
	garbled := position{a.now().at.origin, "garbled", 14}
	testkit.Must(r.XAdd(t.Context(), &redis.XAddArgs{Stream: streamKey, ID: garbled.id(), Values: []string{"tag", garbled.tag(), "change", "\x01"}}).Result())
	b.teach(10, 20)
	converge(alone(t, 0, 20), a, b)
}

func (h *host) metric(name string) float64 {
	registry := prometheus.NewRegistry()
	h.Register(registry)
	for _, family := range testkit.Must(registry.Gather()) {
		if family.GetName() == "chaff_cluster_"+name {
			return family.GetMetric()[0].GetGauge().GetValue()
		}
	}
	return -1
}

func TestALocalFailureIsNotSkippedAndItsRetryCountsOnce(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a, b := startHost(t, r).teach(0, 4), startHost(t, r)
	converge(a.content(), b)
	user, label, message := lesson(4)
	unblock := b.block(user)
	if _, err := b.try(user, label, digestOf(message)); !errors.Is(err, server.ErrTryLater) || r.entries() != 6 {
		t.Fatalf("got %v, and the stream has %d entries", err, r.entries())
	}
	if got := a.tell(user, label, message); got != server.Learned || r.entries() != 6 {
		t.Errorf("the retry gave %q, and the stream has %d entries", got, r.entries())
	}
	a.teach(5, 10)
	eventually(t, "the lag shows", func() bool { return b.metric("lag_entries") == 6 })
	if b.metric("position") != 4 || b.metric("in_step") != 0 || b.metric("lag_seconds") <= 0 {
		t.Errorf("the blocked host has the status %+v", b.now())
	}
	unblock()
	converge(alone(t, 0, 10), a, b)

	if a.tell(user, label, message); r.entries() != 12 {
		t.Error("a repeat after a success was taken for a retry")
	}
}

func TestACrashBetweenAPersonalModelAndTheSharedCheckpoint(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a := startHost(t, r).teach(0, 9)
	before := testkit.Must(os.ReadFile(a.model))
	a.teach(9, 10).halt()
	testkit.Check(t, os.WriteFile(a.model, before, 0o600))
	converge(alone(t, 0, 20), a.start().teach(10, 20))
	if len(a.kept()) != 0 {
		t.Error("it took the snapshot")
	}
}

func TestAnExistingModelSeedsTheCluster(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	empty := startHost(t, r)
	seed := newHost(t, r.url()).train(0, 20).start()
	converge(alone(t, 0, 20), seed, empty)
	empty.teach(20, 30)
	same := newHost(t, r.url()).train(0, 20).start()
	converge(alone(t, 0, 30), seed, empty, same)

	learn := func(f *models.File) error {
		_, err := f.Learn("ham", classifier.Document{Data: testkit.Message("ham", 1000)})
		return err
	}
	seed.halt()
	paths := append(testkit.Must(seed.open().Personal()), seed.model)
	for _, path := range paths {
		if err := open(path, learn); !errors.Is(err, models.ErrReplica) {
			t.Errorf("training %s gave %v", path, err)
		}
	}
	testkit.Check(t, Detach(seed.open()))
	for _, path := range paths {
		testkit.Check(t, open(path, learn))
	}
}

func TestADifferentModelIsLeftAlone(t *testing.T) {
	t.Parallel()
	r, elsewhere := startRedis(t), startRedis(t)
	a := startHost(t, r).teach(0, 5)
	plain, stranger := newHost(t, r.url()).train(100, 120), startHost(t, elsewhere).teach(100, 120)
	stranger.halt()
	stranger.config.URL = r.url()
	others := []*host{plain.start(), stranger.start()}
	for _, h := range others {
		_, err := h.try("", "spam", digestOf(testkit.Message("spam", 1)))
		if !errors.Is(err, server.ErrTryLater) || !strings.Contains(err.Error(), "is not the model of the cluster") {
			t.Errorf("got %v", err)
		}
	}
	testkit.Check(t, r.FlushAll(t.Context()).Err())
	converge(alone(t, 0, 10), a.teach(5, 10))
	if want := alone(t, 100, 120); plain.content() != want || stranger.content() != want {
		t.Error("a model was changed")
	}
}

func TestAHostWithoutPersonalModelsStopsAtOne(t *testing.T) {
	t.Parallel()
	r := startRedis(t)
	a, b := startHost(t, r).teach(0, 10), newHost(t, r.url())
	users := b.users
	b.users = ""
	b.start().fails(errNoUsers)
	b.halt()
	b.users = users
	converge(a.content(), b.start())
}
