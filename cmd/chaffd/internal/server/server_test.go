package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/chaffd/internal/server/servertest"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
	"github.com/chaff/chaff/tokenize"
)

func document(text string) classifier.Document { return classifier.Document{Data: []byte(text)} }

func margin(t *testing.T, core *server.Core, user, message string) float64 {
	t.Helper()
	j, err := core.Judge(server.Request{User: user}, document(message), nil)
	testkit.Check(t, err)
	return j.Result.SpamMargin()
}

func expect(t *testing.T, want server.Outcome) func(server.Outcome, error) {
	return func(got server.Outcome, err error) {
		t.Helper()
		if err != nil || got != want {
			t.Fatalf("got %q, %v, want %q", got, err, want)
		}
	}
}

func TestCorrectionsArePersonal(t *testing.T) {
	core, message := servertest.Learning(t), mailtest.Ham(t)
	before := margin(t, core, "ann", message)
	expect(t, server.Unknown)(core.Forget(server.Request{User: "ann"}, document(message)))
	if _, err := os.Stat(filepath.Dir(core.Store.Path("ann"))); err == nil {
		t.Error("the users' folder was made before anything was learned")
	}

	expect(t, server.Learned)(core.Learn(server.Request{User: "Ann"}, " SPAM ", document(message)))
	if got := margin(t, core, "ANN", message); got <= before {
		t.Errorf("her correction moved the margin from %v to %v", before, got)
	}
	for _, other := range []string{"", "bob"} {
		if got := margin(t, core, other, message); got != before {
			t.Errorf("her correction moved the margin of %q from %v to %v", other, before, got)
		}
	}
	expect(t, server.Moved)(core.Learn(server.Request{User: "ann"}, "ham", document(message)))
	expect(t, server.Forgotten)(core.Forget(server.Request{User: "ann"}, document(message)))
}

func TestFormsOfOneMessage(t *testing.T) {
	core, message := servertest.Learning(t), mailtest.Spam(t)
	report := testkit.Report(message)
	huge := strings.Repeat("X-Pad: "+strings.Repeat("a", 9992)+"\n", 500) + message
	for _, forms := range [][2]string{{report, message}, {message, report}, {huge, "X-Chaff: spam\n" + huge}} {
		expect(t, server.Learned)(core.Learn(server.Request{}, "spam", document(forms[0])))
		expect(t, server.Forgotten)(core.Forget(server.Request{}, document(forms[1])))
	}
}

func TestPersonalModelReadsLikeTheSharedOne(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "shared")
	store, err := server.OpenStore(server.StoreConfig{Model: path, MayBeEmpty: true, Users: dir})
	testkit.Check(t, err)
	core := server.New(server.Config{Store: store, Learner: store})
	if _, err := core.Learn(server.Request{User: "ann"}, "unsure", document("a")); !errors.Is(err, classifier.ErrLabel) {
		t.Fatalf("the error is %v", err)
	}

	shared, err := models.OpenOrNew(path, classifier.Settings{Kind: tokenize.Text, Language: "english"})
	testkit.Check(t, err)
	_, err = shared.Learn("bug", document("it crashes"))
	testkit.Check(t, err)
	expect(t, server.Learned)(core.Learn(server.Request{User: "ann"}, "bill", document("my invoices")))
	info, err := mailtest.Open(t, store.Path("ann")).Info()
	if err != nil || info.Settings.Kind != tokenize.Text || info.Settings.Language != "english" {
		t.Errorf("her model has the settings %+v, %v", info.Settings, err)
	}
}

func TestOpenModelsAreBounded(t *testing.T) {
	store, err := server.OpenStore(server.StoreConfig{Model: mailtest.Model(t), Users: t.TempDir(), MaxOpen: 2})
	testkit.Check(t, err)
	core, message := server.New(server.Config{Store: store, Learner: store}), document(mailtest.Ham(t))
	learn := func(user string) { expect(t, server.Learned)(core.Learn(server.Request{User: user}, "spam", message)) }
	learn("first")
	var first *models.File
	testkit.Check(t, store.Read("first", func(f *models.File) error {
		for i := range 3 {
			learn(fmt.Sprint("user", i))
		}
		first = f
		_, err := f.Classify(message) // it must outlast its eviction
		return err
	}))
	if _, err := first.Classify(message); !errors.Is(err, os.ErrClosed) {
		t.Errorf("the evicted model is still open: %v", err)
	}
	expect(t, server.Forgotten)(core.Forget(server.Request{User: "first"}, message))
}

func TestNoNameReachesTheSharedModel(t *testing.T) {
	path := mailtest.Model(t)
	store, err := server.OpenStore(server.StoreConfig{Model: path, Users: filepath.Dir(path)})
	testkit.Check(t, err)
	if got := store.Path("model"); got == path {
		t.Errorf("a user has the path %s", got)
	}
}

func FuzzUserPath(f *testing.F) {
	for _, name := range []string{"ann", "..", "../x", "/etc/x", `a\b`, ".hidden", "-rf", "%61nn", "a\x00", "Ärger@Example.org", strings.Repeat("é", 300)} {
		f.Add(name, name+"x")
	}
	store := servertest.Store(f)
	dir := filepath.Dir(store.Path("x"))
	f.Fuzz(func(t *testing.T, a, b string) {
		if (store.Path(a) == store.Path(b)) != (store.User(a) == store.User(b)) {
			t.Errorf("%q has the path %q, and %q has %q", a, store.Path(a), b, store.Path(b))
		}
		name := filepath.Base(store.Path(a))
		if store.User(a) != "" && (filepath.Dir(store.Path(a)) != dir || len(name) > 240 || name[0] == '.' || strings.ContainsAny(name, "\\\x00\n")) {
			t.Errorf("%q has the path %q", a, store.Path(a))
		}
	})
}

func TestLogKeepsTextAsText(t *testing.T) {
	var log bytes.Buffer
	core := server.New(server.Config{Store: servertest.Store(t), Log: slog.New(slog.NewTextHandler(&log, nil))})
	_, err := core.Judge(server.Request{User: "a\nlevel=ERROR", QueueID: "4F2A"}, document("Subject: secret\n\nsecret"), nil)
	testkit.Check(t, err)
	if got := log.String(); strings.Count(got, "\n") != 1 || strings.Contains(got, "secret") || !strings.Contains(got, "queue_id=4F2A") {
		t.Errorf("the log is %q", got)
	}
}

func TestMessageSizes(t *testing.T) {
	const limit = server.InMemory + 100_000
	core := server.New(server.Config{Store: servertest.Store(t), MaxSize: limit})
	all := bytes.Repeat([]byte("0123456789abc"), limit/10)
	for _, size := range []int{0, 1, 32 << 10, server.InMemory, server.InMemory + 1, limit, limit + 1, 5} {
		m := core.NewMessage()
		_, err := m.ReadFrom(iotest.DataErrReader(bytes.NewReader(all[:size])))
		if errors.Is(err, server.ErrTooLarge) != (size > limit) {
			t.Errorf("%d bytes: the error is %v", size, err)
		}
		doc := m.Document()
		if doc.Large != nil {
			doc.Data, err = io.ReadAll(doc.Large)
			testkit.Check(t, err)
		}
		if !bytes.Equal(doc.Data, all[:min(size, limit)]) || (doc.Large != nil) != (size > server.InMemory) {
			t.Errorf("%d bytes came back as %d others, or in the wrong place", size, len(doc.Data))
		}
		m.Release()
	}
}

func TestListen(t *testing.T) {
	t.Chdir(t.TempDir())
	port, err := server.Listen(":0", 0)
	testkit.Check(t, err)
	if !port.Addr().(*net.TCPAddr).IP.IsLoopback() {
		t.Errorf("with no host it listens on %v", port.Addr())
	}
	testkit.Check(t, port.Close())

	socket, err := server.Listen("a.sock", 0o660)
	testkit.Check(t, err)
	if info, err := os.Stat("a.sock"); err != nil || info.Mode().Perm() != 0o660 {
		t.Errorf("the socket is %v, %v", info, err)
	}
	testkit.Check(t, os.WriteFile("file", nil, 0o600))
	for _, address := range []string{"a.sock", "file", "783", "missing/a.sock"} {
		if _, err := server.Listen(address, 0o660); err == nil {
			t.Errorf("it listens on %s", address)
		}
	}

	socket.(*net.UnixListener).SetUnlinkOnClose(false)
	testkit.Check(t, socket.Close())
	socket, err = server.Listen("a.sock", 0o660)
	testkit.Check(t, err)
	testkit.Check(t, socket.Close())
}
