//go:build unix

package imap_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus/imap"
	"github.com/chaff/chaff/corpus/imap/imaptest"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

const (
	ham, spam = classifier.Ham, classifier.Spam
	inbox     = "INBOX"
	patience  = time.Minute
)

// scratch holds the watchers' locks, and the command once it is built.
var scratch string

// cyrusFolder is where .ci/mail-programs puts that server.
var cyrusFolder string

func TestMain(m *testing.M) {
	scratch = testkit.Must(os.MkdirTemp("", "chaff-imap-"))
	defer func() { _ = os.RemoveAll(scratch) }()
	cache, _ := os.UserCacheDir() // without one, Cyrus is not found
	cyrusFolder = filepath.Join(cache, "chaff", "cyrus")
	testkit.Must(0, os.Setenv("GOCACHE", strings.TrimSpace(string(testkit.Must(exec.Command("go", "env", "GOCACHE").Output())))))
	testkit.Must(0, os.Setenv("XDG_CACHE_HOME", scratch))
	m.Run()
}

var program = sync.OnceValue(func() string {
	testkit.Must(exec.Command("go", "build", "-buildvcs=false", "-o", scratch+"/bin/", "../../cmd/chaff").Output())
	return filepath.Join(scratch, "bin/chaff")
})

func dovecot(t *testing.T, config string) *imaptest.Server {
	testkit.Program(t, "dovecot")
	t.Parallel()
	s := imaptest.Dovecot(config)
	t.Cleanup(s.Stop)
	return s
}

func cyrus(t *testing.T, config string) *imaptest.Server {
	testkit.Program(t, filepath.Join(cyrusFolder, "imapd"))
	t.Parallel()
	s := imaptest.Cyrus(cyrusFolder, config)
	t.Cleanup(s.Stop)
	return s
}

// without returns the configuration of a Dovecot that hides some of its extensions.
func without(hidden ...string) string {
	all := strings.Fields("IMAP4rev1 SASL-IR LITERAL+ IDLE MOVE UIDPLUS SPECIAL-USE LIST-EXTENDED NAMESPACE ESEARCH")
	return "imap_capability = " + strings.Join(slices.DeleteFunc(all, func(c string) bool { return slices.Contains(hidden, c) }), " ") + "\n"
}

// suppressing is without for Cyrus.
func suppressing(hidden ...string) string {
	switch {
	case slices.Contains(hidden, "IDLE"): // which has a setting of its own
		return "imapidlepoll: 0\n"
	case len(hidden) == 0:
		return "imapidlepoll: 1\n"
	}
	return "imapidlepoll: 1\nsuppress_capabilities: " + strings.Join(hidden, " ") + "\n"
}

// A scene is an account that chaff reaches through a proxy, and its model.
type scene struct {
	*testing.T
	imaptest.User
	proxy *imaptest.Proxy
	junk  string
	model string
	count int

	mu    sync.Mutex
	lines []string // that watchers told
}

// newScene returns one with 40 read ham, and 40 spam in a junk folder of some name.
func newScene(t *testing.T, s *imaptest.Server, junk string) *scene {
	c := emptyScene(t, s, junk)
	for range 40 {
		c.arrives(inbox, ham, goimap.FlagSeen)
		c.arrives(junk, spam)
	}
	return c
}

func emptyScene(t *testing.T, s *imaptest.Server, folders ...string) *scene {
	c := &scene{T: t, User: s.NewUser(folders...), proxy: s.NewProxy(), junk: folders[0], model: filepath.Join(t.TempDir(), "model")}
	t.Cleanup(c.proxy.Close)
	return c
}

func (c *scene) arrives(folder, class string, flags ...goimap.Flag) []byte {
	c.count++
	_, rest, _ := bytes.Cut(testkit.Message(class, c.count), []byte("\n"))
	message := fmt.Appendf(nil, "Received: by mx id %d\nFrom: s%[1]d@example.org\n%s", c.count, rest)
	for word := range 30 { // so that a small model is sure of it
		message = fmt.Appendf(message, "%s%d\n", class, word)
	}
	c.Deliver(folder, message, time.Now(), flags...)
	return message
}

func (c *scene) account() *imap.Account {
	a := testkit.Must(imap.Parse(c.URL(c.proxy.Port)))
	a.Password = func() (string, error) { return imaptest.Password, nil }
	return a
}

func (c *scene) watcher() *imap.Watcher {
	tell := func(line string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.lines = append(c.lines, line)
	}
	return &imap.Watcher{Account: c.account(), Model: c.model, Tell: tell, Warn: tell}
}

func (c *scene) told(words string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.lines, func(line string) bool { return strings.Contains(line, words) })
}

func once(w *imap.Watcher) error {
	defer w.Account.Close()
	w.Once = true
	return w.Run(context.Background())
}

func (c *scene) once() {
	c.Helper()
	testkit.Check(c.T, once(c.watcher()))
}

// run runs a watcher until the test ends, and returns when it has had its first look.
func (c *scene) run(w *imap.Watcher) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- w.Run(ctx) }()
	c.Cleanup(func() {
		cancel()
		testkit.Check(c.T, <-done)
	})
	c.await("the first look", func() bool { return c.told("Learned") })
}

func (c *scene) await(what string, done func() bool) {
	c.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatalf("gave up waiting for %s", what)
		}
	}
}

// find returns the copies of a message in a folder that are not marked as deleted.
func (c *scene) find(folder string, message []byte) []imaptest.Message {
	return slices.DeleteFunc(c.Messages(folder), func(m imaptest.Message) bool { return m.Deleted || !bytes.Equal(m.Data, message) })
}

func (c *scene) liesIn(folder string, message []byte) bool {
	return len(c.find(folder, message)) == 1 && len(c.find(inbox, message))+len(c.find(c.junk, message)) == 1
}

// wantIn checks that a message lies once in the inbox or the junk folder, unread.
func (c *scene) wantIn(folder string, message []byte) {
	c.Helper()
	if !c.liesIn(folder, message) || c.find(folder, message)[0].Read {
		c.Errorf("want it unread in %s, but the inbox has %d and junk %d; the watcher told %q", folder, len(c.find(inbox, message)), len(c.find(c.junk, message)), c.lines)
	}
}

func (c *scene) drags(message []byte, from, to string) {
	c.Drag(from, c.find(from, message)[0].UID, to)
}

func (c *scene) withModel(use func(*classifier.Model)) {
	file := testkit.Must(models.Open(c.model))
	testkit.Check(c.T, file.View(func(m *classifier.Model) error {
		use(m)
		return m.Check()
	}))
	testkit.Check(c.T, file.Close())
}

func (c *scene) memory(message []byte) (memory classifier.Memory) {
	c.withModel(func(m *classifier.Model) { memory = testkit.Must(m.Recall(classifier.Document{Data: message})) })
	return memory
}

// wantCorrections checks the labels of all corrections, the oldest first.
func (c *scene) wantCorrections(want ...string) {
	c.Helper()
	var got []string
	c.withModel(func(m *classifier.Model) {
		for _, memory := range testkit.Must(m.Corrections()) {
			got = append(got, memory.Label)
		}
	})
	if !slices.Equal(got, want) {
		c.Errorf("the corrections are %q, want %q", got, want)
	}
}

// command returns chaff with some arguments, for the scene's account and model.
func (c *scene) command(args ...string) *exec.Cmd {
	return exec.Command(program(), append(args, c.URL(c.proxy.Port), "-m", c.model, "--password-command", "echo '"+imaptest.Password+"'")...)
}
