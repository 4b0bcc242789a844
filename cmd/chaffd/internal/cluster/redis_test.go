package cluster

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/chaff/chaff/internal/testkit"
)

const patience = 90 * time.Second // for any one thing to happen

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A process is a program that a test can kill and start again.
type process struct {
	t    testing.TB
	args []string
	env  []string
	log  string // the file that takes its output
	cmd  *exec.Cmd
}

func newProcess(t testing.TB, args ...string) *process {
	p := &process{t: t, args: args, log: filepath.Join(t.TempDir(), "log")}
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%s:\n%s", args[0], p.output()[max(0, len(p.output())-3000):])
		}
	})
	return p
}

func (p *process) launch() {
	log := testkit.Must(os.OpenFile(p.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	p.cmd = exec.Command(p.args[0], p.args[1:]...)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.Env = log, log, append(os.Environ(), p.env...)
	testkit.Check(p.t, p.cmd.Start())
	testkit.Check(p.t, log.Close())
}

func (p *process) kill() {
	if p.cmd != nil {
		_ = p.cmd.Process.Kill() // it may have ended
		_ = p.cmd.Wait()
		p.cmd = nil
	}
}

func (p *process) output() string { return string(testkit.Must(os.ReadFile(p.log))) }

func freePort() string {
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = listener.Close() }()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// A redisServer is a real one on loopback. Its password is random, so that no
// test can act on another server that has taken its port.
type redisServer struct {
	*process
	*redis.Client
	port, password string
}

// startRedis starts a server that persists nothing, unless settings say so.
func startRedis(t testing.TB, settings ...string) *redisServer {
	return launchRedis(t, nil, settings)
}

func launchRedis(t testing.TB, flags, settings []string) *redisServer {
	program, err := exec.LookPath("redis-server")
	if err != nil {
		t.Skip("redis-server is not installed")
	}
	dir := t.TempDir()
	r := &redisServer{port: freePort(), password: randomName()}
	config := filepath.Join(dir, "redis.conf")
	testkit.Check(t, os.WriteFile(config, fmt.Appendf(nil, "bind 127.0.0.1\nport %s\nrequirepass %s\ndir %q\nsave \"\"\n%s\n",
		r.port, r.password, dir, strings.Join(settings, "\n")), 0o600))
	r.process = newProcess(t, append([]string{program, config}, flags...)...)
	r.Client = redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + r.port, Password: r.password, DialerRetries: 1})
	t.Cleanup(func() { _ = r.Close() })
	r.start()
	return r
}

func (r *redisServer) start() {
	r.launch()
	eventually(r.t, "Redis answers", func() bool { return r.Ping(r.t.Context()).Err() == nil })
}

func (r *redisServer) url() string { return "redis://:" + r.password + "@127.0.0.1:" + r.port }

// figure returns a number from INFO.
func (r *redisServer) figure(section, name string) int {
	return testkit.Must(strconv.Atoi(testkit.Must(r.InfoMap(r.t.Context(), section).Result())[section][name]))
}

func (r *redisServer) entries() int64 { return testkit.Must(r.XLen(r.t.Context(), streamKey).Result()) }
