//go:build linux

package integration

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

func TestTrialBesideBogofilter(t *testing.T) {
	d := newDesk(t, "bogofilter", "procmail")
	d.write("Maildir/cur/1:2,S", ham.message().text)
	d.write("Maildir/.Junk/cur/1:2,S", missed.message().text)
	d.sh("mkdir Maildir/.Junk/new Maildir/.Junk/tmp")
	if out := d.sh(d.block("switching.md", "Train from your mail").text); !strings.Contains(out, "25 ham, 25 spam") {
		t.Fatalf("training said:\n%s", out)
	}

	// bogofilter learns the opposite, to show which of the two decides.
	d.sh("bogofilter -s < examples/ham.mbox; bogofilter -n < examples/spam.mbox")
	steps := readSteps("../docs/switching.md")["Run both side by side"]
	recipe, compare := steps[0], steps[1]
	// procmail takes HOME from the password file.
	d.write(recipe.path, "HOME="+d.home+"\n"+strings.ReplaceAll(recipe.text, "/usr/local/bin", programs))
	d.sh("for name in lunch prize; do procmail -m .procmailrc < examples/new/$name.eml; done")
	listed := strings.Fields(d.sh(compare.text))
	if len(listed) != 2 || !strings.Contains(listed[0], "/Maildir/.Junk/new/") || !strings.Contains(listed[1], "/Maildir/new/") {
		t.Fatalf("the disagreements are %q, want one in junk and one in the inbox", listed)
	}
	header := headerOf(string(testkit.Must(os.ReadFile(listed[1]))))
	if header.Get("X-Bogosity") == "" || header.Get("X-Spam-Flag") != "" {
		t.Errorf("the header of chaff's spam is %q, want bogofilter's field and no flag", header)
	}
}

// tableCommand is a table's command that names its input.
var tableCommand = regexp.MustCompile("`((?:chaff|bogofilter) [^`]*(?:message|mbox|folder))`")

func TestCommandsInTheSwitchingTablesRun(t *testing.T) {
	d := newDesk(t, "bogofilter")
	commands := tableCommand.FindAllStringSubmatch(string(testkit.Must(os.ReadFile("../docs/switching.md"))), -1)
	if len(commands) < 30 {
		t.Fatalf("found only %d commands", len(commands))
	}
	d.sh("cp examples/spam.mbox mbox; cp examples/new/prize.eml message; cp message Maildir/cur; ln -s Maildir folder")
	d.sh("bogofilter -n < examples/ham.mbox; bogofilter -s < mbox; cp -r .local learned")
	for _, command := range commands {
		// The input is spam, for which both programs exit 0.
		if out, err := d.command("sh", "-ec", "cp -r learned/. .local; "+command[1]).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", command[1], err, out)
		}
	}
}
