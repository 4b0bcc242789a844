package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chaff/chaff/internal/testkit"
	"github.com/chaff/chaff/models"
)

const token = "only-for-these-tests"

// TestPrograms runs the tests that need the real chaffd.
func TestPrograms(t *testing.T) {
	t.Parallel()
	startRedis(t).kill() // or skip before building
	programs := t.TempDir()
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", programs, "../../../chaff", "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, test := range map[string]func(*testing.T, string){
		"LearningAtOnce": learningAtOnce, "RedisDown": redisDown, "Corpus": wholeCorpus,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, programs)
		})
	}
}

// A daemon is a chaffd that serves on Unix sockets.
type daemon struct {
	*process
	dir    string
	client http.Client
}

func startDaemon(t *testing.T, programs string, r *redisServer) *daemon {
	d := &daemon{dir: testkit.Must(os.MkdirTemp("", "chaffd"))} // short enough for a socket
	t.Cleanup(func() { testkit.Check(t, os.RemoveAll(d.dir)) })
	testkit.Check(t, os.WriteFile(d.path("token"), []byte(token), 0o600))
	d.process = newProcess(t, filepath.Join(programs, "chaffd"), "-m", d.path(sharedName), "--users", d.path("users"), "--allow-learn",
		"--http", d.path("http"), "--spamd", d.path("spamd"), "--token-file", d.path("token"), "--log-level", "debug")
	d.env = []string{"CHAFF_REDIS=" + r.url()}
	d.client.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", d.path("http"))
	}}
	d.start()
	return d
}

func (d *daemon) path(name string) string { return filepath.Join(d.dir, name) }

func (d *daemon) start() {
	d.launch()
	eventually(d.t, "chaffd answers", func() bool { code, _ := d.call("GET", "/health", nil); return code == http.StatusOK })
}

// call returns a code of 0 if there is no answer.
func (d *daemon) call(method, target string, body []byte) (code int, reply string) {
	request := testkit.Must(http.NewRequest(method, "http://localhost"+target, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := d.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	text, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

// tell learns a message, and tries again while the failure is temporary.
func (d *daemon) tell(user, label string, message []byte) {
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		code, reply := d.call("POST", "/learn?label="+label+"&user="+url.QueryEscape(user), message)
		if code == http.StatusOK {
			return
		} else if code != 0 && code != http.StatusServiceUnavailable || time.Now().After(deadline) || d.t.Failed() {
			d.t.Errorf("learning gave %d: %s", code, reply)
			return
		}
	}
}

// scores returns the whole of the replies for some messages, for all and for a user.
func (d *daemon) scores() (all string) {
	for n := range 10 {
		_, _, message := lesson(n)
		code, reply := d.call("POST", "/classify?user="+[]string{"", "ann"}[n/5], message)
		if code != http.StatusOK {
			d.t.Fatalf("classifying gave %d: %s", code, reply)
		}
		all += reply
	}
	return all
}

// agree waits until the daemons have the same models, and so the same scores.
func agree(daemons ...*daemon) {
	for _, d := range daemons[1:] {
		d.t.Helper()
		eventually(d.t, "the servers agree", func() bool {
			return keptContent(d.dir) == keptContent(daemons[0].dir) && d.scores() == daemons[0].scores()
		})
	}
}

// documents checks a daemon's models, and counts what they have learned.
func (d *daemon) documents() (total int) {
	for _, path := range append(testkit.Must(filepath.Glob(d.path("users/*.chaff"))), d.path(sharedName)) {
		testkit.Check(d.t, open(path, func(f *models.File) error {
			for _, n := range testkit.Must(f.Info()).Documents {
				total += n
			}
			return f.Check()
		}))
	}
	return total
}

func learningAtOnce(t *testing.T, programs string) {
	const each = 40 // messages for a server in a round
	r := startRedis(t, "appendonly yes", "appendfsync always")
	daemons := []*daemon{startDaemon(t, programs, r), startDaemon(t, programs, r), startDaemon(t, programs, r)}
	for round, mishap := range []func(){
		func() {},
		func() { daemons[1].kill(); daemons[1].start() },
		func() { r.kill(); r.start() },
	} {
		var clients sync.WaitGroup
		var sent atomic.Int32
		half := make(chan struct{})
		for i, d := range daemons {
			clients.Go(func() {
				for n := round * each; n < (round+1)*each; n++ {
					if d.tell(lesson(3*n + i)); i < 2 && n%4 == 0 {
						d.tell("", []string{"ham", "spam"}[i], testkit.Message("disputed", n))
					}
					if sent.Add(1) == 3*each/2 {
						close(half)
					}
				}
			})
		}
		<-half
		mishap()
		clients.Wait()
		agree(daemons...)
		if got, want := daemons[0].documents(), (round+1)*(3*each+each/4); got != want {
			t.Fatalf("round %d: the models have %d documents, want %d", round, got, want)
		}
	}

	// An idle host sends seven commands each time it looks, whatever it classifies.
	start, before := time.Now(), r.figure("Stats", "total_commands_processed")
	for range 100 {
		daemons[0].scores()
	}
	commands := r.figure("Stats", "total_commands_processed") - before
	if idle := len(daemons) * 8 * (int(time.Since(start)/idleTime) + 3); commands > idle {
		t.Errorf("Redis ran %d commands during 1000 classifications, where idle hosts send at most %d", commands, idle)
	}
	t.Logf("Redis ran %d commands during 1000 classifications in %v", commands, time.Since(start))
}

func redisDown(t *testing.T, programs string) {
	r := startRedis(t)
	d := startDaemon(t, programs, r)
	for n := range 30 {
		d.tell(lesson(n))
	}
	want := d.scores()
	r.kill()
	for _, when := range []string{"while running", "at start-up"} {
		message := testkit.Message("spam", 1000)
		code, _ := d.call("POST", "/learn?label=spam", message)
		conn := testkit.Must(net.Dial("unix", d.path("spamd")))
		testkit.Must(fmt.Fprintf(conn, "TELL SPAMC/1.5\r\nMessage-class: spam\r\nSet: local\r\nContent-length: %d\r\n\r\n%s", len(message), message))
		reply := string(testkit.Must(io.ReadAll(conn)))
		testkit.Check(t, conn.Close())
		if code != http.StatusServiceUnavailable || !strings.Contains(reply, "75 EX_TEMPFAIL") || d.scores() != want {
			t.Errorf("with Redis down %s, learning gave %d and %q", when, code, reply)
		}
		eventually(t, "the metrics show it", func() bool {
			_, metrics := d.call("GET", "/metrics", nil)
			return strings.Contains(metrics, "\nchaff_cluster_in_step 0\n")
		})
		d.kill()
		d.start()
	}
	r.start()
	d.tell(lesson(30))
	if d.kill(); strings.Contains(d.output(), r.password) || d.documents() != 31 {
		t.Errorf("there are %d documents, and the log is %s", d.documents(), d.output())
	}

	run := func(program string, args ...string) (string, error) {
		out, err := exec.Command(filepath.Join(programs, program), args...).CombinedOutput()
		return string(out), err
	}
	train := []string{"train", "-m", d.path(sharedName), "--spam", "../../../../examples/spam.mbox"}
	if out, err := run("chaff", train...); err == nil || !strings.Contains(out, "spamc -L") || !strings.Contains(out, "chaffd --detach") {
		t.Errorf("training a replica gave %v: %s", err, out)
	}
	testkit.Must(run("chaffd", "--detach", "-m", d.path(sharedName), "--users", d.path("users")))
	if out, err := run("chaff", train...); err != nil {
		t.Errorf("training a detached model gave %v: %s", err, out)
	}
}

// wholeCorpus learns the SpamAssassin corpus through three servers in turn. It
// logs how long a correction takes from being sent to being in all their files.
func wholeCorpus(t *testing.T, programs string) {
	index := testkit.Public(t, "spamassassin/index")
	r := startRedis(t, "appendonly yes", "appendfsync always")
	daemons := []*daemon{startDaemon(t, programs, r), startDaemon(t, programs, r), startDaemon(t, programs, r)}
	var delays []time.Duration
	for n, line := range slices.Collect(strings.Lines(string(testkit.Must(os.ReadFile(index))))) {
		label, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		message := testkit.Must(os.ReadFile(filepath.Join(filepath.Dir(index), name)))
		start := time.Now()
		daemons[n%3].tell("", label, message)
		for _, d := range daemons {
			for at, _ := checkpointAt(d.path(sharedName)); at.sequence <= uint64(n); at, _ = checkpointAt(d.path(sharedName)) {
				if time.Sleep(time.Millisecond); time.Since(start) > patience {
					t.Fatalf("a server is stuck at %d", at.sequence)
				}
			}
		}
		if n >= len(daemons) { // each one's first waits for the cluster to settle
			delays = append(delays, time.Since(start))
		}
	}
	slices.Sort(delays)
	prompt, _ := slices.BinarySearch(delays, time.Second)
	t.Logf("in force everywhere after %v at the median, %v at the 99th percentile and %v at most; %d of %d within a second",
		delays[len(delays)/2], delays[len(delays)*99/100], delays[len(delays)-1], prompt, len(delays))

	start := time.Now()
	agree(append(daemons, startDaemon(t, programs, r))...)
	t.Logf("a new host agreed after %v; the model has %d bytes", time.Since(start), testkit.Must(os.Stat(daemons[0].path(sharedName))).Size())
	used, peak := r.figure("Memory", "used_memory"), r.figure("Memory", "used_memory_peak")
	if t.Logf("Redis holds %d bytes, and held %d at most", used, peak); peak >= 40e6 {
		t.Error("that is over 40 MB")
	}
}
