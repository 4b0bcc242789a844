//go:build linux

package integration

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chaff/chaff/internal/testkit"
)

const (
	patience = 90 * time.Second // for any one thing to happen
	noHost   = 77               // how testdata/boot says that it is not allowed

	root      = "root"
	user      = "user"
	colleague = "sales"
	password  = "only-for-tests"
)

var (
	booted   = flag.Bool("booted", false, "set by the tests, for the copy of themselves on a throwaway host")
	programs string // the folder with chaff and chaffd
)

func TestMain(m *testing.M) {
	programs = testkit.Must(os.MkdirTemp("", "chaff-integration"))
	defer func() { _ = os.RemoveAll(programs) }()
	m.Run()
}

var build = sync.OnceValue(func() error {
	// Listing the checkout makes go test drop its cached result when a file changes.
	err := filepath.WalkDir("..", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		return err
	}
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", programs, "../cmd/chaff", "../cmd/chaffd").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

// A host is a throwaway machine that this process is running on.
type host struct{ *testing.T }

// onHost runs the calling test again on a host of its own, where it calls test.
func onHost(t *testing.T, needs []string, test func(host)) { onSystem(t, "/", needs, test) }

// debian13 returns the folder of the Debian 13 that .ci/mail-programs installs.
func debian13() string {
	cache, _ := os.UserCacheDir() // without one, the folder is found to be absent
	return filepath.Join(cache, "chaff", "debian13")
}

// onSystem is onHost for a host whose files are those under a folder.
func onSystem(t *testing.T, system string, needs []string, test func(host)) {
	if *booted {
		if os.Getppid() != 1 || testkit.Must(os.Executable()) != "/opt/test" {
			t.Fatal("-booted would let the tests reconfigure this machine: leave it out")
		}
		h := host{t}
		t.Cleanup(h.showLogs)
		for _, name := range []string{user, colleague} {
			h.sh(root, fmt.Sprintf("useradd --create-home %[1]s; echo %[1]s:%s | chpasswd -c SHA256", name, password))
		}
		test(h)
		return
	}

	if os.Geteuid() != 0 {
		unable(t, "it needs root")
	}
	if _, err := os.Stat(system); err != nil {
		unable(t, system+" is absent: see .ci/mail-programs")
	}
	for _, program := range append([]string{"ip"}, needs...) {
		if _, err := exec.LookPath(program); err != nil {
			unable(t, program+" is absent: see .ci/mail-programs")
		}
	}
	t.Parallel()
	testkit.Check(t, build())
	boot := exec.Command("sh", "testdata/boot", system, t.TempDir(), testkit.Must(filepath.Abs("..")), programs,
		testkit.Must(os.Executable()), "-booted", "-test.v", "-test.timeout=5m", "-test.run=^"+t.Name()+"$")
	boot.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWNET | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		Pdeathsig:  syscall.SIGKILL,
	}
	out, err := boot.CombinedOutput()
	switch {
	case errors.Is(err, syscall.EPERM) || boot.ProcessState.ExitCode() == noHost:
		unable(t, fmt.Sprintf("it needs namespaces and an overlay file system: %v %s", err, out))
	case err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name())):
		t.Fatalf("%v\n%s", err, out)
	}
}

func unable(t *testing.T, why string) {
	t.Helper()
	if os.Getenv("CHAFF_INTEGRATION") == "required" {
		t.Fatal(why)
	}
	t.Skip(why)
}

func (h host) showLogs() {
	if h.Failed() {
		logs, _, _ := h.try(root, "find /var/log -type f -exec tail -v -n 40 {} +", "")
		h.Log(logs)
	}
}

// try runs a shell script as an account, with the bare environment of a delivery
// agent or a cron job. Root runs it in the checkout, and others in their homes.
func (h host) try(account, script, input string) (stdout, stderr string, status int) {
	h.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "setpriv", "--reuid", account, "--regid", account, "--init-groups", "sh", "-ec", script)
	if account != root {
		cmd.Dir = home(account)
		cmd.Env = []string{"HOME=" + cmd.Dir, "LOGNAME=" + account, "PATH=/usr/local/bin:/usr/bin"}
	}
	var out, errs strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(input), &out, &errs, patience
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() <= 0 {
		h.Fatalf("%s: %v\n%s", script, err, &errs)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// pipe is try for a script that must succeed. It returns the output.
func (h host) pipe(account, script, input string) string {
	h.Helper()
	stdout, stderr, status := h.try(account, script, input)
	if status != 0 {
		h.Fatalf("%s\nexited %d:\n%.2000s%s", script, status, stdout, stderr)
	}
	return stdout
}

// sh is pipe with no input.
func (h host) sh(account, script string) string {
	h.Helper()
	return h.pipe(account, script, "")
}

// write writes a file, and makes its folder, as an account.
func (h host) write(account, path, content string) {
	h.Helper()
	h.pipe(account, fmt.Sprintf("mkdir -p %s; cat >%s", filepath.Dir(path), path), content)
}

// denied checks that the system does not let an account run a script.
func (h host) denied(account, script string) {
	h.Helper()
	if _, stderr, status := h.try(account, script, ""); status == 0 || !strings.Contains(stderr, "Permission denied") {
		h.Errorf("as %s, %s exited %d and said %q; want it denied", account, script, status, stderr)
	}
}

// await polls until done reports true.
func (h host) await(what string, done func() bool) {
	h.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.Fatalf("gave up waiting for %s", what)
		}
	}
}

func home(account string) string { return "/home/" + account }
