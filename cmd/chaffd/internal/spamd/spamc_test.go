package spamd

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chaff/chaff/cmd/chaffd/internal/server"
	"github.com/chaff/chaff/cmd/chaffd/internal/server/servertest"
	"github.com/chaff/chaff/internal/mailtest"
	"github.com/chaff/chaff/internal/testkit"
)

// startForSpamc serves a core, and returns a function that runs SpamAssassin's
// own client against it.
func startForSpamc(t *testing.T, core *server.Core) func(flags, message string) (out string, code int) {
	return spamcFor(t, servertest.Start(t, New(core)))
}

func spamcFor(t *testing.T, address string) func(flags, message string) (out string, code int) {
	if _, err := exec.LookPath("spamc"); err != nil {
		t.Skip("spamc is not installed")
	}
	host, port, err := net.SplitHostPort(address)
	testkit.Check(t, err)
	return func(flags, message string) (string, int) {
		cmd := exec.Command("spamc", append([]string{"-F", os.DevNull, "-d", host, "-p", port, "-l"}, strings.Fields(flags)...)...)
		cmd.Stdin = strings.NewReader(message)
		out, _ := cmd.Output()
		return string(out), cmd.ProcessState.ExitCode()
	}
}

func TestSpamc(t *testing.T) {
	spamc := startForSpamc(t, servertest.Learning(t))
	bad, good := mailtest.Spam(t), mailtest.Ham(t)
	for _, c := range []struct {
		flags, message, want string
		code                 int
	}{
		{"-K", "", `SPAMD/1\.5 0\n`, 0},
		{"-c", bad, `\d+\.\d/5\.0\n`, 1},
		{"-c", good, `-?\d+\.\d/5\.0\n`, 0},
		{"-y", bad, `CHAFF_SPAM`, 0},
		{"-R", good, `.*/5\.0\nchaff: ham; .*\n`, 0},
		{"-r", bad, `.*/5\.0\nchaff: spam; .*\n`, 0},
		{"-r", good, ``, 0},
		{"-E", bad, `(?s)X-Spam-Flag: YES\n.*`, 1},
		{"-u ann -L spam", good, `Message successfully un/learned\n`, 0},
		{"-u bob -y", good, `CHAFF_HAM`, 0},
		{"-u ANN -L forget", good, `Message successfully un/learned\n`, 0},
		{"-u ann -L forget", good, `Message was already un/learned\n`, 0},
		{"-u ann -L ham", good, `Message successfully un/learned\n`, 0},
		{"-u ann -L ham", good, `Message was already un/learned\n`, 0},
	} {
		if out, code := spamc(c.flags, c.message); code != c.code || !regexp.MustCompile(`\A`+c.want+`\z`).MatchString(out) {
			t.Errorf("spamc %s printed %q and exited %d, want %s and %d", c.flags, out, code, c.want, c.code)
		}
	}
}

func TestSpamcReturnsTheWholeMessage(t *testing.T) {
	for _, flags := range []string{"-x", "-x --headers", "-x -z"} {
		t.Run(flags, func(t *testing.T) {
			core := servertest.Learning(t)
			spamc := startForSpamc(t, core)
			if help, _ := spamc("-h", ""); strings.Contains(flags, "-z") && !strings.Contains(help, " -z") {
				t.Skip("this spamc was built without zlib, as Debian's is")
			}
			for _, message := range []string{
				mailtest.Spam(t),
				strings.ReplaceAll(mailtest.Ham(t), "\n", "\r\n"),
				"Subject: mixed\nX-Spam-Flag: NO\n\r\none\r\n\r\ntwo\n\nthree\n",
				"\nno header\n\nmore\n",
				" indented\n\nbody\n",
			} {
				if out, code := spamc(flags, message); code != 0 || out != stamped(t, core, message) {
					t.Errorf("%q came back as %q, with code %d", message, out, code)
				}
			}
		})
	}
}

func TestSpamcSeesFailures(t *testing.T) {
	message := mailtest.Spam(t)
	spamc := startForSpamc(t, server.New(server.Config{Store: servertest.Store(t), MaxSize: int64(len(message))}))
	if out, code := spamc("-L spam", message); code == 0 {
		t.Errorf("with learning off, spamc -L printed %q and exited 0", out)
	}
	if out, code := spamc("", message+"more"); code != 0 || out != message+"more" {
		t.Errorf("a message over the limit came back as %q, with code %d", out, code)
	}
}

func TestABusyServerMakesSpamcWait(t *testing.T) {
	core := server.New(server.Config{Store: servertest.Store(t), MaxConnections: 1, Timeout: servertest.Patience})
	address, message := servertest.Start(t, New(core)), mailtest.Spam(t)
	spamc, want := spamcFor(t, address), stamped(t, core, message)
	first, err := servertest.Begin(address, "PING")
	testkit.Check(t, err)
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		if out, code := spamc("-x", message); code != 0 || out != want {
			t.Errorf("spamc printed %q and exited %d", out, code)
		}
	}()
	select {
	case <-answered:
		t.Error("spamc was answered past the limit")
	case <-time.After(300 * time.Millisecond):
	}
	if reply, err := servertest.Finish(first, " SPAMC/1.5\r\n"); reply != pong {
		t.Errorf("the first client got %q, %v", reply, err)
	}
	<-answered
}
