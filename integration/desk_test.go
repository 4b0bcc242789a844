//go:build linux

package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chaff/chaff/internal/testkit"
)

// A desk is a home folder whose model has learned the examples, and a terminal.
// Mail readers need no more, so unlike a host it takes no root.
type desk struct {
	*testing.T
	home string
}

func newDesk(t *testing.T, needs ...string) desk {
	for _, program := range needs {
		testkit.Program(t, program)
	}
	t.Parallel()
	testkit.Check(t, build())
	// A socket's path must be short, and that of t.TempDir holds the test's name.
	d := desk{t, testkit.Must(os.MkdirTemp("", "desk"))}
	t.Cleanup(func() { _ = os.RemoveAll(d.home) })
	testkit.Check(t, os.CopyFS(filepath.Join(d.home, "examples"), os.DirFS("../examples")))
	d.sh("chaff train --ham examples/ham.mbox --spam examples/spam.mbox; mkdir -p Maildir/cur Maildir/new Maildir/tmp")
	return d
}

func (d desk) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = d.home
	cmd.Env = []string{"HOME=" + d.home, "TMPDIR=" + d.home, "XDG_RUNTIME_DIR=" + d.home, "PATH=" + programs + ":" + os.Getenv("PATH"),
		"SHELL=/bin/sh", "LANG=C.UTF-8", "LESSHISTFILE=-"}
	return cmd
}

func (d desk) output(cmd *exec.Cmd) string {
	d.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// sh runs a script that must succeed, and returns its output.
func (d desk) sh(script string) string {
	d.Helper()
	return d.output(d.command("sh", "-ec", script))
}

// write writes a file in the home folder, whose path may begin with "~/".
func (d desk) write(path, content string) {
	path = filepath.Join(d.home, strings.TrimPrefix(path, "~/"))
	testkit.Check(d.T, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Check(d.T, os.WriteFile(path, []byte(content), 0o600))
}

func (d desk) tmux(args ...string) string {
	d.Helper()
	return d.output(d.command("tmux", append([]string{"-f", os.DevNull, "-S", "terminal"}, args...)...))
}

// open starts a program in the terminal, and ends it with the test.
func (d desk) open(program string) {
	group := testkit.Must(strconv.Atoi(strings.TrimSpace(d.tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", "250", "-y", "60", program))))
	d.Cleanup(func() {
		// If it were only hung up on, it would save its state in a home that has been removed.
		_ = syscall.Kill(-group, syscall.SIGKILL)
		_ = d.command("tmux", "-S", "terminal", "kill-server").Run() // fails if that has ended it
	})
}

// press sends keys, as tmux names them.
func (d desk) press(keys ...string) {
	d.Helper()
	d.tmux(append([]string{"send-keys"}, keys...)...)
}

// sees waits until the screen has a text.
func (d desk) sees(text string) {
	d.Helper()
	d.awaitScreen(fmt.Sprintf("%q", text), func(screen string) bool { return strings.Contains(screen, text) })
}

func (d desk) awaitScreen(what string, done func(screen string) bool) {
	d.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		screen := d.tmux("capture-pane", "-p", "-J")
		if done(screen) {
			return
		}
		if time.Now().After(deadline) {
			d.Fatalf("gave up waiting for %s:\n%s", what, screen)
		}
	}
}

// corrections returns the label that a correction has given to each message in the
// Maildir, or "-" for none.
func (d desk) corrections() string {
	d.Helper()
	var got []string
	for line := range strings.Lines(d.sh("chaff explain --json Maildir")) {
		var e struct {
			Learned   string
			Corrected bool
		}
		testkit.Check(d.T, json.Unmarshal([]byte(line), &e))
		if !e.Corrected {
			e.Learned = "-"
		}
		got = append(got, e.Learned)
	}
	return strings.Join(got, " ")
}

// corrected checks the corrections, and that nothing else was learned.
func (d desk) corrected(want string) {
	d.Helper()
	got := d.corrections()
	var info struct{ Documents map[string]int }
	testkit.Check(d.T, json.Unmarshal([]byte(d.sh("chaff info --json")), &info))
	hams, spams := examples+strings.Count(want, "ham"), examples+strings.Count(want, "spam")
	if got != want || info.Documents["ham"] != hams || info.Documents["spam"] != spams {
		d.Fatalf("the corrections are %q and the model holds %v; want %q, %d ham and %d spam", got, info.Documents, want, hams, spams)
	}
}
