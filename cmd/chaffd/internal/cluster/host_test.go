package cluster

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

// A host is a node in this process, with a folder of its own.
type host struct {
	*Node
	t      *testing.T
	config Config
	model  string
	users  string
	log    string
}

// newHost returns a host that is not running. It writes a snapshot about every
// sixty made-up messages.
func newHost(t *testing.T, url string) *host {
	dir := t.TempDir()
	h := &host{t: t, model: filepath.Join(dir, "model.chaff"), users: filepath.Join(dir, "users"), log: filepath.Join(dir, "log")}
	log := testkit.Must(os.Create(h.log))
	h.config = Config{URL: url, Log: slog.New(slog.NewTextHandler(log, nil)), Settle: 50 * time.Millisecond, SnapshotAfter: 20_000}
	t.Cleanup(func() {
		if h.halt(); t.Failed() {
			t.Logf("%s:\n%s", h.model, testkit.Must(os.ReadFile(h.log)))
		}
		testkit.Check(t, log.Close())
	})
	return h
}

func startHost(t *testing.T, r *redisServer) *host { return newHost(t, r.url()).start() }

func (h *host) start() *host {
	h.config.Store = h.open()
	h.Node = testkit.Must(Start(h.config))
	return h
}

func (h *host) halt() {
	if h.Node != nil {
		testkit.Check(h.t, h.Close())
		h.Node = nil
	}
}

func (h *host) open() *server.Store {
	store := testkit.Must(server.OpenStore(server.StoreConfig{Model: h.model, Users: h.users, MayBeEmpty: true}))
	h.t.Cleanup(func() { _ = store.Close() })
	return store
}

func (h *host) now() status {
	s, _ := h.watch()
	return s
}

// fails waits until the host has stopped learning for a reason.
func (h *host) fails(reason error) {
	h.t.Helper()
	eventually(h.t, "the host says: "+reason.Error(), func() bool { return errors.Is(h.now().err, reason) })
}

// kept returns the folders of models that were copied aside.
func (h *host) kept() []string { return testkit.Must(filepath.Glob(h.model + ".kept-*")) }

// block keeps a user's model from being created, as a full disk would.
func (h *host) block(user string) (unblock func()) {
	obstacle := filepath.Join(h.users, "."+user+".chaff.saving")
	testkit.Check(h.t, os.MkdirAll(filepath.Join(obstacle, "x"), 0o700))
	return func() { testkit.Check(h.t, os.RemoveAll(obstacle)) }
}

func digestOf(message []byte) *tokenize.Digest {
	return testkit.Must(testkit.Must(classifier.New(classifier.Settings{})).Digest(classifier.Document{Data: message})).Digest
}

// lesson returns the n-th change of a made-up history, in which every fifth is a user's.
func lesson(n int) (user, label string, message []byte) {
	if label = []string{classifier.Ham, classifier.Spam}[n%2]; n%5 == 4 {
		user = []string{"ann", "bob@example.org", "../çé"}[n%3]
	}
	return user, label, testkit.Message(label, n)
}

func changeOne(learner server.Learner, user, label string, digest *tokenize.Digest) (server.Outcome, error) {
	results, err := learner.Change(user, []server.Change{{Label: label, Digest: digest, Deadline: time.Now().Add(patience)}})
	if err != nil {
		return "", err
	}
	return results[0].Outcome, results[0].Err
}

// try makes one attempt at a change.
func (h *host) try(user, label string, digest *tokenize.Digest) (server.Outcome, error) {
	return changeOne(h.Node, user, label, digest)
}

// tell makes a change, and tries again as a mail server would.
func (h *host) tell(user, label string, message []byte) (outcome server.Outcome) {
	h.t.Helper()
	var err error
	eventually(h.t, "a change is made", func() bool {
		outcome, err = h.try(user, label, digestOf(message))
		return !errors.Is(err, server.ErrTryLater)
	})
	testkit.Check(h.t, err)
	return outcome
}

func (h *host) teach(from, to int) *host {
	h.t.Helper()
	for n := from; n < to; n++ {
		h.tell(lesson(n))
	}
	return h
}

// train makes the changes of teach without a cluster.
func (h *host) train(from, to int) *host {
	store := h.open()
	for n := from; n < to; n++ {
		user, label, message := lesson(n)
		testkit.Must(changeOne(store, user, label, digestOf(message)))
	}
	return h
}

// alone returns the content that teach must lead to.
func alone(t *testing.T, from, to int) string { return newHost(t, "").train(from, to).content() }

func (h *host) content() string { return contentOf(h.model, h.users) }

func keptContent(folder string) string {
	return contentOf(filepath.Join(folder, sharedName), filepath.Join(folder, usersFolder))
}

// contentOf sums up every count and document of a host's models.
func contentOf(model, users string) string {
	sum := sha256.New()
	for _, path := range append(testkit.Must(filepath.Glob(filepath.Join(users, "*.chaff"))), model) {
		sum.Write([]byte(filepath.Base(path)))
		err := open(path, func(f *models.File) error {
			return f.View(func(m *classifier.Model) error { return models.Write(sum, m) })
		})
		if err != nil {
			return err.Error()
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// converge waits until all hosts follow the stream and have the content.
func converge(want string, hosts ...*host) {
	for i, h := range hosts {
		h.t.Helper()
		eventually(h.t, fmt.Sprintf("host %d has the right models", i), func() bool { return h.now().inStep && h.content() == want })
	}
}
