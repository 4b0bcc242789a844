//go:build unix

package imap_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/chaff/chaff/classifier"
	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/corpus/imap"
	"github.com/chaff/chaff/internal/testkit"
)

const specialJunk = "namespace inbox {\n mailbox Мотлох {\n special_use = \\Junk\n }\n}\n"

// onEachServer runs a test on servers with and without each extension that matters.
func onEachServer(t *testing.T, test func(c *scene, hidden []string)) {
	t.Parallel()
	for _, hidden := range [][]string{nil, {"MOVE"}, {"UIDPLUS"}, {"MOVE", "UIDPLUS"}, {"IDLE"}, {"SPECIAL-USE", "LIST-EXTENDED", "NAMESPACE", "ESEARCH", "SASL-IR"}} {
		t.Run("Dovecot without "+strings.Join(hidden, " "), func(t *testing.T) {
			config, junk := specialJunk, "Мотлох" // a name that says nothing to chaff
			if len(hidden) > 2 {
				config, junk = "", "Courrier indésirable"
			}
			test(newScene(t, dovecot(t, without(hidden...)+config), junk), hidden)
		})
		t.Run("Cyrus without "+strings.Join(hidden, " "), func(t *testing.T) {
			test(newScene(t, cyrus(t, suppressing(hidden...)), "Courrier indésirable"), hidden)
		})
	}
}

func TestAWatcherFilesSpamAndLearnsFromMoves(t *testing.T) {
	onEachServer(t, func(c *scene, hidden []string) {
		old := c.arrives(inbox, spam)
		c.arrives(inbox, ham, goimap.FlagDeleted) // by another client, which may yet undo that
		c.run(c.watcher())

		caught, missed := c.arrives(inbox, spam), c.arrives(inbox, ham)
		last := c.arrives(inbox, spam)
		c.await("the last move", func() bool { return c.liesIn(c.junk, last) && c.memory(last).Label == spam })
		c.wantIn(c.junk, caught)
		c.wantIn(inbox, missed)
		c.wantIn(inbox, old)
		c.wantCorrections()

		c.drags(caught, c.junk, inbox)
		c.await("the rescue", func() bool { return c.memory(caught).Corrected })
		c.drags(missed, inbox, c.junk)
		c.await("the correction", func() bool { return c.memory(missed).Corrected })
		c.wantCorrections(ham, spam)
		c.wantIn(inbox, caught)

		if !c.Messages(inbox)[41].Deleted {
			c.Error("another client's deleted message was expunged")
		}
		said := c.proxy.Said()
		forbidden := map[string]string{"MOVE": "UID MOVE", "UIDPLUS": "EXPUNGE", "IDLE": " IDLE"}
		for _, extension := range hidden {
			if command := forbidden[extension]; command != "" && strings.Contains(said, command) {
				c.Errorf("%s was sent", command)
			}
		}
		if _, peak := c.proxy.Connections(); peak > 2 || regexp.MustCompile(`T\d+ (EXPUNGE|CLOSE)|BODY\[|\\Seen`).MatchString(said) {
			c.Errorf("there were %d connections, which said:\n%s", peak, said)
		}
	})
}

func TestAClientMayMoveByAppend(t *testing.T) {
	t.Run("Dovecot", func(t *testing.T) { movesByAppend(newScene(t, dovecot(t, ""), "Junk")) })
	t.Run("Cyrus", func(t *testing.T) { movesByAppend(newScene(t, cyrus(t, ""), "Junk")) })
}

func movesByAppend(c *scene) {
	c.once()
	caught := c.arrives(inbox, spam)
	c.once()
	c.Deliver(inbox, caught, time.Now())
	c.once() // between the client's two steps
	c.Flag("Junk", c.find("Junk", caught)[0].UID, goimap.FlagDeleted)
	c.once()
	c.wantIn(inbox, caught)
	c.wantCorrections(ham)
}

func TestARescueCountsForTheSendersNextAtOnce(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	c.once()
	first := c.arrives(inbox, spam)
	c.once()
	c.drags(first, "Junk", inbox)
	next := append(bytes.Clone(first), "more\n"...)
	c.Deliver(inbox, next, time.Now())
	c.once()
	c.wantIn(inbox, next)
}

func TestAFullQuotaLosesNothing(t *testing.T) {
	const quota = "mail_plugins = quota\nplugin {\n quota = count:User\n quota_vsizes = yes\n quota_rule = *:messages=82\n}\n"
	t.Run("Dovecot", func(t *testing.T) {
		fillsQuota(newScene(t, dovecot(t, without("MOVE")+quota), "Junk"), "Quota exceeded")
	})
	t.Run("Cyrus", func(t *testing.T) {
		fillsQuota(newScene(t, cyrus(t, suppressing("MOVE")+"autocreate_quota_messages: 82\n"), "Junk"), "Over quota")
	})
}

func fillsQuota(c *scene, refusal string) {
	c.once()
	wanted, caught := c.arrives(inbox, ham), c.arrives(inbox, spam)
	if err := once(c.watcher()); err == nil || !c.told(refusal) {
		c.Errorf("got %v, and the watcher told %q", err, c.lines)
	}
	c.wantIn(inbox, caught)
	c.Remove(inbox, c.find(inbox, wanted)[0].UID)
	c.once()
	c.wantIn("Junk", caught)
	c.wantCorrections()
}

func TestLosingTheJournalOrTheUIDsCausesNoWrongMove(t *testing.T) {
	s := dovecot(t, "")
	c := newScene(t, s, "Junk")
	old := c.arrives(inbox, spam)
	c.once()
	rescued, caught := c.arrives(inbox, spam), c.arrives(inbox, spam)
	c.once()
	c.drags(rescued, "Junk", inbox) // which the journal would have shown
	testkit.Check(t, os.Remove(corpus.JournalPath(c.model, c.account().Source())))
	c.once()

	for _, folder := range []string{inbox, "Junk"} {
		before := testkit.Must(c.Select(folder, nil).Wait()).UIDValidity
		testkit.Check(t, c.Unselect().Wait())
		testkit.Must(exec.Command("doveadm", "-c", s.Dir+"/dovecot.conf", "mailbox", "update", "-u", c.Username, "--uid-validity", "7", folder).Output())
		if testkit.Must(c.Select(folder, nil).Wait()).UIDValidity == before {
			t.Fatal("the folder has the same UIDVALIDITY")
		}
	}
	fresh := c.arrives(inbox, spam)
	c.once()
	c.wantIn(inbox, old)
	c.wantIn(inbox, rescued)
	c.wantIn("Junk", caught)
	c.wantIn("Junk", fresh)
	c.wantCorrections()
}

func TestADryRunOnlyTells(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	c.once()
	caught := c.arrives(inbox, spam)
	c.arrives(inbox, ham, goimap.FlagSeen)
	before := testkit.Must(os.ReadFile(c.model))
	w := c.watcher()
	w.DryRun = true
	testkit.Check(t, once(w))
	c.wantIn(inbox, caught)
	if !c.told("Would move to Junk: UID 41") || !bytes.Equal(before, testkit.Must(os.ReadFile(c.model))) {
		t.Errorf("the model changed, or the watcher told %q", c.lines)
	}
	c.once()
	c.wantIn("Junk", caught)
}

func TestTwoWatchersDoNotBothAct(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	c.run(c.watcher())
	for _, model := range []string{c.model, filepath.Join(t.TempDir(), "other")} {
		w := c.watcher()
		w.Model = model
		if err := once(w); !errors.Is(err, imap.ErrWatched) {
			t.Errorf("got %v", err)
		}
	}
}

func TestTrainingBesideAWatcherTakesNoneOfItsWork(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	c.once()
	caught := c.arrives(inbox, spam)
	testkit.Must(corpus.Train(c.model, c.account().Source()))
	c.once()
	testkit.Must(corpus.Train(c.model, c.account().Source()))
	c.wantIn("Junk", caught)
	c.wantCorrections()
}

func TestAWatcherSaysWhatItLacks(t *testing.T) {
	s := dovecot(t, "")
	c := emptyScene(t, s, "Rubbish")
	if err := once(c.watcher()); !errors.Is(err, corpus.ErrNoJunkFolder) {
		t.Errorf("got %v", err)
	}
	named := func() {
		w := c.watcher()
		w.Account.Junk = "rubbish"
		testkit.Check(t, once(w))
	}
	named()
	early := c.arrives(inbox, spam)
	named()
	if !c.told("the model is not ready, so no mail is moved") {
		t.Errorf("the watcher told %q", c.lines)
	}
	c.drags(early, inbox, "Rubbish")
	named()
	c.wantCorrections(spam)
}

func TestReadingChangesNothingAndFetchesOnlyWhatIsNew(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	for _, folder := range []string{"Odesláno", "Trash", "Quarantine", "Junk/LearnHam"} {
		testkit.Check(t, c.Create(folder, nil).Wait())
		c.arrives(folder, ham, goimap.FlagSeen)
	}
	for _, step := range []struct{ args, want string }{
		{"train", "The model holds 41 ham, 40 spam"},
		{"eval", "Scored 81 documents with a model"},
		{"report", "81 in all"},
		{"corrections", ""},
	} {
		if out, err := c.command(strings.Fields(step.args)...).CombinedOutput(); err != nil || !bytes.Contains(out, []byte(step.want)) {
			t.Errorf("%s: %v\n%s", step.args, err, out)
		}
	}
	if found := regexp.MustCompile(`T\d+ (UID )?(SELECT|STORE|COPY|MOVE|EXPUNGE|APPEND|CREATE|CLOSE)|BODY\[`).FindString(c.proxy.Said()); found != "" {
		t.Errorf("%s was sent", found)
	}
	testkit.Must(c.command("train").Output())
	c.once()
	if said := c.proxy.Said(); strings.Contains(said, "FETCH") {
		t.Errorf("with nothing new, chaff said:\n%s", said)
	}
}

func TestGmailsFolderOfAllMailGivesOnlyTheArchive(t *testing.T) {
	const gmail = "imap_capability = +X-GM-EXT-1\nnamespace inbox {\n mailbox Alle {\n special_use = \\All\n }\n}\n"
	c := newScene(t, dovecot(t, gmail), "Junk")
	for _, folder := range []string{"Alle", "Sent"} {
		testkit.Check(t, c.Create(folder, nil).Wait())
	}
	archived, sent := c.arrives("Alle", ham, goimap.FlagSeen), c.arrives("Sent", ham, goimap.FlagSeen)
	c.Deliver("Alle", sent, time.Now(), goimap.FlagSeen)
	c.once()
	if c.memory(archived).Label != classifier.Ham || c.memory(sent).Label != "" || !c.memory(sent).Sent {
		t.Errorf("the model has %+v and %+v", c.memory(archived), c.memory(sent))
	}
}

func TestMailThatTheUserBringsToTheInboxStays(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	var brought [][]byte
	for _, folder := range []string{"Trash", "Quarantine"} {
		testkit.Check(t, c.Create(folder, nil).Wait())
		brought = append(brought, c.arrives(folder, spam))
	}
	c.once()
	c.drags(brought[0], "Trash", inbox)
	c.drags(brought[1], "Quarantine", inbox)
	c.once()

	brought = append(brought, c.arrives("Junk", spam)) // by the provider's filter
	c.drags(brought[2], "Junk", inbox)
	c.once()
	fresh := c.arrives(inbox, spam)
	c.once()
	for _, message := range brought {
		c.wantIn(inbox, message)
	}
	c.wantIn("Junk", fresh)
	if !c.told("Quarantine: its name suggests spam") {
		t.Errorf("the watcher told %q", c.lines)
	}
}

func TestSpamThatMayHaveBeenRescuedStaysAndIsPointedOut(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	c.once()
	fresh, rescued := c.arrives(inbox, spam), c.arrives("Junk", spam)
	c.arrives(inbox, ham)
	c.drags(rescued, "Junk", inbox)
	c.once()
	c.once()
	c.wantIn(inbox, fresh)
	c.wantIn(inbox, rescued)
	if !c.told("UID=41 looks like spam, but stays") || !c.told("UID=43 looks like spam, but stays") || c.told("UID=42") {
		t.Errorf("the watcher told %q", c.lines)
	}
}

func TestAWatcherSaysThatJunkWhichWasPutAwayIsStillSpam(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	testkit.Check(t, c.Create("Shops", nil).Wait())
	c.once()
	all := c.Messages("Junk")
	for _, m := range all {
		c.Drag("Junk", m.UID, "Shops")
	}
	w := c.watcher()
	w.Tell = func(string) {} // as under --quiet
	testkit.Check(t, once(w))
	if !c.told("Shops: nearly all of the junk folder has moved here") {
		t.Errorf("the watcher told %q", c.lines)
	}
	c.wantCorrections()
	c.drags(all[0].Data, "Shops", inbox)
	c.once()
	c.wantCorrections(ham)
}

func TestAWatcherSaysAtEachStartThatItHasLittleSpam(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	wantTold := func(want int) {
		t.Helper()
		c.lines = nil
		c.once()
		if got := strings.Count(strings.Join(c.lines, "\n"), "until there are about 100"); got != want {
			t.Errorf("want it said %d times, but the watcher told %q", want, c.lines)
		}
	}
	wantTold(1)
	wantTold(1)            // with nothing to learn
	c.arrives(inbox, spam) // whose move causes a second look
	wantTold(1)
	for range 58 {
		c.arrives("Junk", spam)
	}
	wantTold(1)
	c.arrives("Junk", spam) // the hundredth
	wantTold(0)
}

func TestAWatcherWithABaseDoesNotSayThatItHasLittleSpam(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Junk")
	testkit.Must(c.command("train").Output())
	base := c.model
	c.model += ".personal"
	if out, err := c.command("watch", "--once", "--base", base).CombinedOutput(); err != nil || bytes.Contains(out, []byte("about 100")) {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestAFolderNamedBulkYieldsToOneNamedSpam(t *testing.T) {
	c := newScene(t, dovecot(t, ""), "Spam")
	testkit.Check(t, c.Create("Bulk", nil).Wait())
	wanted := c.arrives("Bulk", ham, goimap.FlagSeen)
	c.once()
	if c.memory(wanted).Label != "" || !c.told("new spam goes to the folder Spam") {
		t.Errorf("the model has %+v, and the watcher told %q", c.memory(wanted), c.lines)
	}
}
