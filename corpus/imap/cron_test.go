//go:build unix

package imap_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chaff/chaff/corpus/imap/imaptest"
	"github.com/chaff/chaff/internal/testkit"
)

func TestTheManualsCrontabLineFiltersQuietly(t *testing.T) {
	c, home := newScene(t, dovecot(t, ""), "Junk"), t.TempDir()
	for _, folder := range []string{"go", ".config/chaff"} {
		testkit.Check(t, os.MkdirAll(filepath.Join(home, folder), 0o700))
	}
	testkit.Check(t, os.Symlink(filepath.Dir(program()), filepath.Join(home, "go/bin")))
	testkit.Check(t, os.WriteFile(filepath.Join(home, ".config/chaff/password"), []byte(imaptest.Password+"\n"), 0o600))
	page := string(testkit.Must(os.ReadFile("../../docs/imap.md")))
	job := regexp.MustCompile("\n```crontab\n(?:\\S+ ){5}(.*)imaps://\\S+(.*)\n").FindStringSubmatch(page)
	if job == nil {
		t.Fatal("imap.md has no crontab line with an account")
	}
	runJob := func() {
		cmd := exec.Command("sh", "-c", strings.Join([]string{job[1], c.URL(c.proxy.Port), job[2]}, "'"))
		cmd.Env = []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			t.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	runJob()
	caught := c.arrives(inbox, spam)
	runJob()
	c.wantIn("Junk", caught)
}
