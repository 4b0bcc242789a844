package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/chaff/chaff/corpus"
	"github.com/chaff/chaff/corpus/imap/imaptest"
	"github.com/chaff/chaff/models"
)

const accountSize = 20_000

const mbsyncConfig = `
IMAPStore far
Host 127.0.0.1
Port %d
User %s
Pass %s
SSLType None
AuthMechs PLAIN

MaildirStore near
Path %[4]s/
Inbox %[4]s/INBOX

Channel all
Far :far:
Near :near:
Patterns *
Create Near
SyncState *
`

// imapSpeed times the watcher on a large account, which Dovecot serves on loopback.
func imapSpeed(w *workshop) {
	t, server := w.newTrack(), imaptest.Dovecot("mail_location = mdbox:DIR/mail/%n\n")
	defer server.Stop()
	user := server.NewUser(junk)
	hamBox, spamBox := t.variants(4)
	for box, count := range map[corpus.Source]int{{Path: hamBox, Label: inbox}: accountSize * 7 / 10, {Path: spamBox, Label: junk}: accountSize * 3 / 10} {
		for doc, err := range corpus.Read([]corpus.Source{{Path: box.Path}}, corpus.Options{}) {
			if count > 0 {
				user.Deliver(box.Label, must(doc, err).Data, time.Now().AddDate(0, -1, 0), goimap.FlagSeen)
			}
			count--
		}
	}

	model, copies := t.path("imap.chaff"), t.path("copies")
	watch := t.chaff("watch", "-m", model, user.URL(server.Port), "--password-command", "echo "+imaptest.Password)
	once := job{args: append(slices.Clone(watch.args), "--once")}
	config := fmt.Appendf(nil, mbsyncConfig, server.Port, user.Username, imaptest.Password, copies)
	mbsync := job{args: []string{"mbsync", "--all", "-c", t.write("mbsyncrc", config)}}
	unsynced := job{args: []string{"mbsync", "--all", "-c", t.write("unsynced", append([]byte("FSync no\n"), config...))}}
	copying := func(j job) func(int) cost {
		return func(int) cost {
			check(os.RemoveAll(copies))
			check(os.Mkdir(copies, 0o700))
			return t.run(j)
		}
	}
	c := race(3, func(int) cost {
		check(os.RemoveAll(model))
		return t.run(once)
	}, copying(mbsync), copying(unsynced))
	if n := len(must(filepath.Glob(copies + "/*/cur/*"))); n != accountSize {
		panic(fmt.Sprint("mbsync copied ", n))
	}
	heading("An IMAP account of 20,000 messages", "chaff", "mbsync", "Times as fast", "In CPU time")
	faster("First run", c)
	faster("The same, with mbsync's `FSync no`", []cost{c[0], c[2]})
	faster("Nothing new", race(bulkRounds, t.always(once), t.always(mbsync)))

	heading("Job", "Time", "Peak memory", "File written")
	check(os.RemoveAll(model))
	t.measured("First run", once, model)

	heading("Delivery to move", "Median", "Longest")
	waits := t.filingTimes(user, watch, model)
	row(fmt.Sprint(len(waits), " spam"), ms(waits[len(waits)/2]), ms(waits[len(waits)-1]))
}

// filingTimes returns, in order, how long a running watcher leaves spam in the inbox.
func (t *track) filingTimes(user imaptest.User, watch job, path string) (waits []time.Duration) {
	const wanted, patience = 21, 10 * time.Second
	cmd := exec.Command(watch.args[0], watch.args[1:]...)
	lines, moved := bufio.NewScanner(must(cmd.StdoutPipe())), make(chan bool)
	check(cmd.Start())
	go func() {
		for lines.Scan() {
			if strings.HasPrefix(lines.Text(), "Moved") {
				moved <- true
			}
		}
	}()
	model := must(models.Open(path))
	for n := 0; len(waits) < wanted; n++ {
		d := t.novel(n)
		if must(model.Classify(d.Document)).SpamMargin() < 2 {
			continue
		}
		time.Sleep(time.Second) // so that each finds the watcher waiting
		user.Deliver(inbox, d.Data, time.Now())
		start := time.Now()
		select {
		case <-moved:
		case <-time.After(patience):
		}
		waits = append(waits, time.Since(start))
	}
	check(errors.Join(model.Close(), cmd.Process.Signal(os.Interrupt), cmd.Wait()))
	slices.Sort(waits)
	return waits
}
