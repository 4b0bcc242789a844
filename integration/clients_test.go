//go:build linux

package integration

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

// block returns the one block under a heading of a page in docs.
func (d desk) block(page, heading string) step {
	d.Helper()
	steps := readSteps("../docs/" + page)[heading]
	if len(steps) != 1 {
		d.Fatalf("%s has %d blocks under %q, want one", page, len(steps), heading)
	}
	return steps[0]
}

// offer is a message of a day in April. A reader that decodes it changes its identity.
func offer(day int) string {
	return fmt.Sprintf(`Received: from relay.example by mx.example.org; %[1]d Apr 2026 10:00:05 +0000
From: seller%[1]d@gutters.example
To: user@example.org
Subject: Offer %[1]d
Date: %[1]d Apr 2026 10:00:00 +0000
Message-ID: <%[1]d'$x@gutters.example>
MIME-Version: 1.0
Content-Type: text/plain; charset=utf-8
Content-Transfer-Encoding: quoted-printable

Seamless=20guttering, lot %[1]d.
`, day)
}

// fillInbox stores three offers, and a fourth that is made to look like several.
func (d desk) fillInbox() {
	for day := 1; day <= 3; day++ {
		d.write(fmt.Sprintf("Maildir/cur/%d:2,S", day), offer(day))
	}
	d.write("Maildir/cur/4:2,S", offer(4)+"\n"+offer(8)+"\nFrom seller@gutters.example Thu Apr  9 10:00:00 2026\n"+offer(9)+"\n")
}

const (
	explanation = "posterior odds"
	muttWaits   = "Press any key to continue"
)

func TestMutt(t *testing.T)    { testMuttKeys(t, "mutt") }
func TestNeomutt(t *testing.T) { testMuttKeys(t, "neomutt") }

// openMutt opens the inbox with the page's keys and further settings, at the last message.
func (d desk) openMutt(program, settings string) {
	d.fillInbox()
	keys := d.block("clients.md", "mutt and neomutt")
	d.write(keys.path, "set folder=~/Maildir\n"+settings+keys.text)
	d.open(program + " -f Maildir")
	d.sees("Offer 4")
	d.press("*")
}

func (d desk) tagThreeInMutt() {
	d.press("T", "~s 'Offer [123]'", "Enter")
	d.sees("Tag:3")
}

// returnToMutt answers the prompt after a command's output. Those of earlier commands
// are still on the screen, above it.
func (d desk) returnToMutt(output string) {
	d.Helper()
	d.awaitScreen("a prompt after "+output, func(screen string) bool {
		_, after, _ := strings.Cut(screen, output)
		return strings.Contains(after, muttWaits)
	})
	d.press("Space")
	d.sees("?:Help")
}

func testMuttKeys(t *testing.T, program string) {
	d := newDesk(t, program, "tmux", "less")
	d.openMutt(program, "set pipe_decode=yes\n")
	teach := func(key, holds string) {
		d.Helper()
		d.press(key)
		d.returnToMutt(holds)
	}

	teach(",s", "24 ham, 25 spam")
	d.corrected("- - - spam")
	d.tagThreeInMutt()
	teach(",s", "24 ham, 28 spam")
	d.corrected("spam spam spam spam")
	d.press(`\;`)
	teach(",h", "27 ham, 25 spam")
	d.corrected("ham ham ham spam")

	// In the pager, the tags do not count.
	d.press("Enter")
	d.sees("Seamless guttering, lot 4")
	teach(",h", "28 ham, 24 spam")
	d.corrected("ham ham ham ham")
	d.press(",e")
	d.sees(explanation)
	d.sees("this very document as ham")
	d.press("q")
	d.awaitScreen("the fifth prompt", func(screen string) bool { return strings.Count(screen, muttWaits) == 5 })
	d.returnToMutt("")

	for name, want := range map[string]string{"pipe_split": "no", "pipe_decode": "yes", "auto_tag": "no"} {
		d.press(":set my_seen="+name+"_is_$"+name, "Enter", ":set ?my_seen", "Enter")
		d.sees(name + "_is_" + want)
	}
}

func TestTaggedMessagesPipedByHandAreRefused(t *testing.T) {
	for _, program := range []string{"mutt", "neomutt"} {
		t.Run(program, func(t *testing.T) {
			d := newDesk(t, program, "tmux")
			d.openMutt(program, "")
			d.tagThreeInMutt()
			d.press(`\;`, "|chaff train --spam", "Enter")
			d.returnToMutt("set pipe_split=yes")
			d.corrected("- - - -")

			d.press(":set pipe_split=yes", "Enter", `\;`, "|chaff train --spam", "Enter")
			d.sees("24 ham, 27 spam")
			d.corrected("spam spam spam -")
		})
	}
}

func TestAerc(t *testing.T) {
	d := newDesk(t, "aerc", "tmux", "less")
	d.fillInbox()
	d.sh("mkdir Mail; mv Maildir Mail/INBOX; ln -s Mail/INBOX Maildir")
	d.write(".config/aerc/accounts.conf", "[home]\nsource = maildir://~/Mail\nfrom = user@example.org\n")
	d.write(".config/aerc/aerc.conf", "[filters]\ntext/plain = cat\n")
	keys := d.block("clients.md", "aerc")
	usual := string(testkit.Must(os.ReadFile("/usr/share/aerc/binds.conf")))
	d.write(keys.path, strings.NewReplacer("[messages]\n", "[messages]\n"+keys.text, "[view]\n", "[view]\n"+keys.text).Replace(usual))
	d.open("aerc")
	for day := 1; day <= 4; day++ {
		d.sees(fmt.Sprint("Offer ", day))
	}
	teach := func(key, want string) {
		d.Helper()
		d.press(key)
		d.awaitScreen("the corrections "+want, func(string) bool { return d.corrections() == want })
		d.corrected(want)
	}

	d.press("g")
	teach(",h", "- - - ham")
	d.press("Enter")
	d.sees("Seamless guttering, lot 4")
	teach(",s", "- - - spam")
	d.press("q")
	d.sees("Offer 1")

	d.press("jvjvjv")
	teach(",s", "spam spam spam spam")
	d.press(":unmark -a", "Enter", ":mark -a", "Enter")
	teach(",h", "ham ham ham ham")
	d.press(":unmark -a", "Enter", ",e")
	d.sees(explanation)
}

// indexInbox fills the inbox, and has notmuch index it.
func (d desk) indexInbox() {
	d.fillInbox()
	d.write(".notmuch-config", "[database]\npath="+d.home+"/Maildir\n[search]\nexclude_tags=spam\n")
	d.sh("notmuch new")
}

func TestNotmuchInEmacs(t *testing.T) {
	d := newDesk(t, "notmuch", "emacs", "tmux")
	if d.command("emacs", "--batch", "--eval", `(kill-emacs (if (locate-library "notmuch") 0 1))`).Run() != nil {
		unable(t, "elpa-notmuch is absent: see .ci/run")
	}
	d.indexInbox()
	keys := d.block("clients.md", "notmuch in Emacs")
	// Emacs would otherwise compile notmuch in the background, and outlast the test.
	d.write(".emacs.d/early-init.el", "(setq native-comp-deferred-compilation nil native-comp-jit-compilation nil)")
	d.write(keys.path, keys.text)
	d.open(`emacs -nw --eval '(progn (require (quote notmuch)) (notmuch-show "from:seller4"))'`)
	d.sees("Seamless guttering, lot 4")

	d.press("C-c", "s")
	d.sees("spam)")
	d.corrected("- - - spam")
	d.press("C-c", "e")
	d.sees(explanation)
	d.press("C-c", "h")
	d.sees("25 ham, 24 spam")
	d.corrected("- - - ham")
	d.awaitScreen("the tag to go", func(string) bool { return d.sh("notmuch count tag:spam") == "0\n" })
}

func TestNotmuchTags(t *testing.T) {
	d := newDesk(t, "notmuch")
	d.indexInbox()
	script := d.block("clients.md", "notmuch with any reader").text
	d.sh(script)
	d.corrected("- - - -")

	d.sh("notmuch tag +mark-spam +spam not from:seller1; notmuch tag +mark-ham from:seller1")
	d.sh(script)
	d.corrected("ham spam spam spam")
	if left := d.sh("notmuch count --exclude=false tag:mark-spam or tag:mark-ham"); left != "0\n" {
		t.Errorf("messages that are still tagged: %s", left)
	}
}
