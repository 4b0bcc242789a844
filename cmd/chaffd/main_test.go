package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/classifier/spam"
	"github.com/chaff/chaff/cmd/chaffd/internal/server/servertest"
	"github.com/chaff/chaff/internal/testkit"
)

// TestMain lets the test binary stand in for chaffd, so that it runs as a
// process and under the race detector if that is on.
func TestMain(m *testing.M) {
	if os.Getenv("CHAFF_TEST_PROGRAM") == "chaffd" {
		main()
		return
	}
	programs = testkit.Must(os.MkdirTemp("", "chaff-test-"))
	defer func() { _ = os.RemoveAll(programs) }()
	m.Run()
}

var (
	programs   string // the folder that chaff is built into
	buildChaff = sync.OnceValue(func() error {
		return exec.Command("go", "build", "-buildvcs=false", "-o", programs, "../chaff").Run()
	})
)

func command(t *testing.T, name, home string, args ...string) *exec.Cmd {
	path := os.Args[0]
	if name == "chaff" {
		testkit.Check(t, buildChaff())
		path = filepath.Join(programs, name)
	}
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = append(os.Environ(), "CHAFF_TEST_PROGRAM="+name, "HOME="+home, "XDG_DATA_HOME=", "CHAFF_MODEL=", "CHAFF_REDIS=", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// A daemon is a chaffd with a socket for each protocol.
type daemon struct {
	cmd                      *exec.Cmd
	log                      bytes.Buffer
	dir, spamd, milter, http string
	client                   http.Client
}

func start(t *testing.T, args ...string) *daemon {
	d := newDaemon(t, args...)
	d.launch(t)
	return d
}

func newDaemon(t *testing.T, args ...string) *daemon {
	d := &daemon{dir: servertest.SocketDir(t)}
	d.spamd, d.milter, d.http = filepath.Join(d.dir, "spamd"), filepath.Join(d.dir, "milter"), filepath.Join(d.dir, "http")
	d.client.Transport = &http.Transport{MaxIdleConnsPerHost: 100, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", d.http)
	}}
	d.cmd = command(t, "chaffd", d.dir, append(args, "--spamd", d.spamd, "--milter", d.milter, "--http", d.http)...)
	d.cmd.Stderr = &d.log
	return d
}

func (d *daemon) launch(t *testing.T) {
	testkit.Check(t, d.cmd.Start())
	t.Cleanup(func() {
		if _ = d.cmd.Wait(); t.Failed() {
			t.Logf("chaffd's log ends:\n%s", d.log.Bytes()[max(0, d.log.Len()-4000):])
		}
	})
	eventually(t, "chaffd answers", func() bool {
		_, err := d.metric("go_goroutines")
		return err == nil
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(servertest.Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// stop expects a clean exit, which a data race would spoil.
func (d *daemon) stop(t *testing.T) {
	testkit.Check(t, d.cmd.Process.Signal(syscall.SIGTERM))
	testkit.Check(t, d.cmd.Wait())
}

func bodyOf(response *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	return string(body), errors.Join(err, response.Body.Close())
}

func (d *daemon) metric(name string) (float64, error) {
	text, err := bodyOf(d.client.Get("http://chaffd/metrics"))
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(text, "\n"+name+" ")
	value, _, _ = strings.Cut(value, "\n")
	return strconv.ParseFloat(value, 64)
}

// An asker returns a message's verdict and score, as "spam 7.3".
type asker func(message string) (string, error)

func (d *daemon) askers() map[string]asker {
	return map[string]asker{"spamd": d.askSpamd, "milter": d.askMilter, "http": d.askHTTP}
}

func answerOf(j spam.Judgement) string { return fmt.Sprintf("%s %.1f", j.Verdict, j.Points) }

// answerIn reads the first X-Chaff field in a text.
func answerIn(text string) string {
	var j spam.Judgement
	_, field, _ := strings.Cut(text, "X-Chaff: ")
	if _, err := fmt.Sscanf(field, "%s probability=%f; score=%f", &j.Verdict, &j.Probability, &j.Points); err != nil {
		return fmt.Sprintf("no stamp in %.200q", text)
	}
	j.Verdict = strings.TrimSuffix(j.Verdict, ";")
	return answerOf(j)
}

func (d *daemon) askSpamd(message string) (string, error) {
	reply, err := servertest.Exchange(d.spamd, servertest.Spamd("PROCESS", message, "User: nobody"))
	return answerIn(reply), err
}

func (d *daemon) askMilter(message string) (string, error) {
	mta, err := servertest.DialMilter(d.milter)
	if err != nil {
		return "", err
	}
	_, header, err := mta.Send(message)
	text := ""
	for _, f := range header {
		text += f.Name + ":" + f.Value + "\n"
	}
	return answerIn(text), errors.Join(err, mta.Close())
}

func (d *daemon) askHTTP(message string) (string, error) {
	text, err := bodyOf(d.client.Post("http://chaffd/classify", "message/rfc822", strings.NewReader(message)))
	var reply struct {
		Verdict string
		Score   float64
	}
	err = errors.Join(err, json.Unmarshal([]byte(text), &reply))
	return answerOf(spam.Judgement{Verdict: reply.Verdict, Points: reply.Score}), err
}

func judge(t *testing.T, model spam.Classifier, message string) string {
	j, err := spam.Judge(model, classifier.Document{Data: []byte(message)})
	testkit.Check(t, err)
	return answerOf(j)
}

func (d *daemon) expect(t *testing.T, name, message, want string) {
	t.Helper()
	for protocol, ask := range d.askers() {
		if got, err := ask(message); got != want || err != nil {
			t.Errorf("%s: %s gives %s, %v, want %s", name, protocol, got, err, want)
		}
	}
}
