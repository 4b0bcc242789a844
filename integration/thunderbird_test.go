//go:build linux

package integration

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/chaff/chaff/corpus/imap/imaptest"
)

// Only the server says what the folder "Rubbish" is for.
const rubbishIsJunk = `
namespace inbox {
  mailbox Rubbish {
    special_use = \Junk
  }
}
`

// greekJunk is a name for junk that is too long for Thunderbird to give to a file.
const greekJunk = "Ανεπιθύμητη αλληλογραφία"

const imapInbox, imapJunk, localKept = "imap/INBOX", "imap/Junk", "local/Kept"

// What the model has of a message.
const (
	nothing       = "nothing"
	presumedHam   = "presumed ham"
	presumedSpam  = "presumed spam"
	correctedHam  = "corrected ham"
	correctedSpam = "corrected spam"
)

// A desktop is a host on which the user reads an account with Thunderbird.
type desktop struct {
	host
	account imaptest.User
	texts   map[string]string   // by subject, as are the following
	uids    map[string]imap.UID // in the folder that it was delivered to
	want    map[string]string
}

// receives delivers a message that arrived some days ago, and says what the next
// training is to make of it.
func (d desktop) receives(folder, subject string, days int, want string, flags ...imap.Flag) {
	arrived := time.Now().AddDate(0, 0, -days)
	l := letter{strings.ReplaceAll(subject, " ", ".") + "@example.net", subject, "About " + subject + ".\nFrom here on\n>From there\n"}
	text := l.message("Received: by mx; " + arrived.Format(time.RFC1123Z)).text
	d.texts[subject], d.want[subject] = text, want
	d.uids[subject] = d.account.Deliver(folder, []byte(text), arrived, flags...)
}

// trains trains on the profile, checks what the model then has of every message, and
// returns what chaff said.
func (d desktop) trains() string {
	d.Helper()
	said := d.sh(user, "chaff train ~/.thunderbird 2>&1")
	for _, subject := range slices.Sorted(maps.Keys(d.want)) {
		if got := d.learned(subject); got != d.want[subject] {
			d.Errorf("of %q the model has %s, want %s", subject, got, d.want[subject])
		}
	}
	if d.Failed() {
		d.Fatalf("chaff said:\n%s", said)
	}
	return said
}

var learnedAs = regexp.MustCompile(`this very document as (\w+)[,.] ?(presumed|by a correction)?`)

// learned asks about the message as it was sent, not as Thunderbird stored it.
func (d desktop) learned(subject string) string {
	d.Helper()
	switch found := learnedAs.FindStringSubmatch(d.pipe(user, "chaff explain", d.texts[subject])); {
	case found == nil:
		return nothing
	case found[2] == "by a correction":
		return "corrected " + found[1]
	default:
		return found[2] + " " + found[1]
	}
}

func (d desktop) mentions(said string, phrases ...string) {
	d.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			d.Errorf("chaff did not say %q, but:\n%s", phrase, said)
		}
	}
}

func TestThunderbirdWithMboxes(t *testing.T) {
	onDesktop(t, "berkeleystore", func(d desktop) {
		const stale = `grep -q "Subject: shredded" .thunderbird/main/ImapMail/*/INBOX`
		d.sh(user, stale)
		tb := d.startThunderbird(d.account)
		for _, folder := range []string{imapInbox, imapJunk, localKept} {
			tb.do("compact", folder)
		}
		tb.quit()
		d.sh(user, "if "+stale+"; then exit 1; fi")
		d.mentions(d.trains(), " 0 new", " 0 moved")
	})
}

func TestThunderbirdWithMaildirs(t *testing.T) {
	onDesktop(t, "maildirstore", func(d desktop) {
		d.sh(user, `cd .thunderbird/main; ls ImapMail/*/INBOX/cur/*.eml Mail/Local*/Kept/cur/*.eml`)
		d.mentions(d.trains(), " 0 new", " 0 moved")
	})
}

// onDesktop plays two days of a user's in one kind of store, and then a third.
func onDesktop(t *testing.T, store string, thirdDay func(desktop)) {
	onHost(t, []string{"thunderbird", "dovecot", "/usr/lib/dovecot/imap"}, func(h host) {
		server := imaptest.Dovecot(rubbishIsJunk)
		defer server.Stop()
		account := server.NewUser("Junk", "Trash", "Sent", "INBOX/Work", "Reçus", "Entwürfe", "Rubbish", greekJunk, "Spam")
		h.newProfile(store, server, account)
		d := desktop{h, account, map[string]string{}, map[string]imap.UID{}, map[string]string{}}
		d.firstDay()
		d.secondDay()
		thirdDay(d)
	})
}

// firstDay has the user fetch the account, and sort some of it before chaff first looks.
func (d desktop) firstDay() {
	const today, lastMonth, seen = 0, 30, imap.FlagSeen
	for _, subject := range []string{"read", "missed", "missed elsewhere", "marked", "deleted", "local read", "local missed", "local marked"} {
		d.receives(inbox, subject, today, presumedHam, seen)
	}
	for _, subject := range []string{"unread", "read later", "local unread", "local read later"} {
		d.receives(inbox, subject, today, nothing)
	}
	for _, subject := range []string{"trashed", "shredded", "filtered", "local trashed", "local filtered"} {
		d.receives(inbox, subject, lastMonth, nothing, seen)
	}
	d.receives(inbox, "long unread", lastMonth, presumedHam)
	d.receives(inbox, "junked early", lastMonth, presumedSpam, seen)
	d.receives(inbox, "keyword", lastMonth, nothing, "Junk")
	d.receives(inbox, "struck out", lastMonth, nothing, seen, imap.FlagDeleted)
	for _, subject := range []string{"spam", "rescued", "rescued with its mark", "rescued to local", "unmarked"} {
		d.receives(junk, subject, today, presumedSpam)
	}
	d.receives(junk, "rescued early", lastMonth, presumedHam, seen)
	d.receives("INBOX/Work", "work", today, presumedHam, seen)
	d.receives("Reçus", "receipt", today, presumedHam, seen)
	d.receives("Rubbish", "rubbish", lastMonth, presumedSpam, seen)
	d.receives(greekJunk, "greek", lastMonth, presumedSpam, seen)
	d.receives("Spam", "not downloaded", lastMonth, nothing, seen)
	for _, folder := range []string{"Trash", "Sent", "Entwürfe"} {
		d.receives(folder, fmt.Sprint("left out ", len(d.want)), lastMonth, nothing, seen)
	}

	tb := d.startThunderbird(d.account)
	tb.do("synchronise", imapInbox, imapJunk, "imap/Trash", "imap/Sent", "imap/INBOX/Work", "imap/Reçus",
		"imap/Entwürfe", "imap/Rubbish", "imap/"+greekJunk)
	tb.do("open", "imap/Spam")
	tb.move("junked early", imapInbox, imapJunk)
	tb.move("rescued early", imapJunk, imapInbox)
	tb.takeOut("trash", "trashed", imapInbox)
	tb.takeOut("shred", "shredded", imapInbox)
	tb.mark("filtered", imapInbox, "Junk", "plugin")
	tb.mark("rescued with its mark", imapJunk, "Junk", "plugin")

	tb.do("newFolder", "local", "Kept")
	tb.do("newFolder", "local", "Indésirables")
	for _, what := range []string{"read", "missed", "marked", "unread", "read later", "trashed", "filtered"} {
		tb.move("local "+what, imapInbox, localKept)
	}
	tb.takeOut("trash", "local trashed", localKept)
	tb.mark("local filtered", localKept, "Junk", "plugin")
	tb.do("synchronise", imapInbox, imapJunk)
	tb.quit()

	d.mentions(d.trains(), "Sent: sent mail", "Spam: not downloaded", "has not downloaded all of a junk folder",
		"INBOX: Thunderbird has it marked as junk; move it", "Kept: Thunderbird has it marked as junk; move it")
}

// secondDay has the user put right what chaff presumed, and compact nothing.
func (d desktop) secondDay() {
	d.account.Drag(inbox, d.uids["missed elsewhere"], junk)
	tb := d.startThunderbird(d.account)
	tb.do("synchronise", imapInbox, imapJunk, "imap/Spam")
	tb.move("missed", imapInbox, imapJunk)
	tb.move("rescued", imapJunk, imapInbox)
	tb.move("rescued with its mark", imapJunk, imapInbox)
	tb.move("rescued to local", imapJunk, localKept)
	tb.move("local missed", localKept, "local/Indésirables")
	tb.takeOut("trash", "deleted", imapInbox)
	tb.do("synchronise", imapInbox, imapJunk)
	tb.read("read later", imapInbox)
	tb.read("local read later", localKept)
	tb.mark("marked", imapInbox, "Junk", "user")
	tb.mark("local marked", localKept, "Junk", "user")
	tb.mark("unmarked", imapJunk, "NonJunk", "user")
	tb.mark("filtered", imapInbox, "NonJunk", "user")
	tb.quit()

	maps.Copy(d.want, map[string]string{
		"missed": correctedSpam, "missed elsewhere": correctedSpam, "local missed": correctedSpam,
		"rescued": correctedHam, "rescued with its mark": correctedHam, "rescued to local": correctedHam,
		"read later": presumedHam, "local read later": presumedHam, "filtered": presumedHam, "not downloaded": presumedSpam,
		"marked": nothing, "local marked": nothing, "unmarked": nothing,
	})
	said := d.trains()
	d.mentions(said, "Junk: you marked it as not junk in Thunderbird; move it")
	if strings.Contains(said, "chaff: ") {
		d.Errorf("chaff had a warning:\n%s", said)
	}
}
