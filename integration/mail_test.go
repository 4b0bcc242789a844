//go:build linux

package integration

import (
	"encoding/json"
	"fmt"
	"net/mail"
	"net/smtp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/chaff/chaff/internal/testkit"
)

const (
	inbox = "INBOX"
	junk  = "Junk"

	sharedModel = "/var/lib/chaff/model.chaff"
	socket      = "/run/chaff/spamd.sock"
)

// A letter is a message that can be sent many times.
type letter struct{ from, subject, body string }

var (
	ham = letter{"planning@example.org", "Re: Agenda for Thursday's meeting",
		"Thanks for the notes. I think we should run the migration on staging again\nbefore Thursday. Could you review my patch tomorrow morning?\n"}
	spam = letter{"offers@lucky.example", "URGENT: Claim your FREE prize now!!!",
		"Dear Customer, congratulations! You have won! Claim your exclusive prize now, this\nlimited offer expires today. Click here to verify your account and confirm your\ncard details! http://lucky.example/go?id=5184\n"}
	// missed is spam that has little in common with the examples.
	missed = letter{"wholesale@gutters.example", "Aluminium guttering catalogue",
		"Our foundry extrudes seamless aluminium guttering, downpipes, brackets and\nfascia cladding. Pallets ship weekly. Distributors wanted in every region.\n"}
	// awkward has lines that mail programs are apt to change, and is over spamc's default limit.
	awkward = letter{ham.from, ham.subject,
		"From now on\n.\n..two dots\ntrailing space \n\tcaf\xe9\nX-Spam-Flag: YES\n" + strings.Repeat(ham.body, 5000)}
)

// A message is one sending of a letter.
type message struct{ id, text string }

var sent atomic.Int64

// message gives the letter a Message-ID of its own, and any further fields.
func (l letter) message(fields ...string) message {
	id := fmt.Sprintf("<%d@sender.example>", sent.Add(1))
	fields = append(fields, "From: "+l.from, "To: user@example.org", "Subject: "+l.subject,
		"Date: Fri, 10 Apr 2026 14:01:00 +0000", "Message-ID: "+id)
	return message{id, strings.Join(fields, "\n") + "\n\n" + l.body}
}

// A delivery is a message as it lies in a Maildir.
type delivery struct {
	folder, path, text string
	header             mail.Header
}

func folderPath(account, folder string) string {
	if folder == inbox {
		return home(account) + "/Maildir"
	}
	return home(account) + "/Maildir/." + folder
}

// find returns every copy of a message in an account's inbox and Junk.
func find(account string, m message) (found []delivery) {
	for _, folder := range []string{inbox, junk} {
		for _, path := range testkit.Must(filepath.Glob(folderPath(account, folder) + "/[nc][eu][wr]/*")) {
			text, err := os.ReadFile(path) // fails if Dovecot has just renamed it
			if err == nil && strings.Contains(string(text), m.id) {
				found = append(found, delivery{folder, path, string(text), headerOf(string(text))})
			}
		}
	}
	return found
}

func headerOf(text string) mail.Header {
	return testkit.Must(mail.ReadMessage(strings.NewReader(text))).Header
}

// arrives waits for a message, and checks that it is in the folder, once, with
// the sender's own fields and body unchanged.
func (h host) arrives(account, folder string, m message) delivery {
	h.Helper()
	var found []delivery
	h.await(m.id, func() bool { found = find(account, m); return len(found) > 0 })
	d := found[0]
	if len(found) != 1 || d.folder != folder {
		h.Fatalf("%s has %d copies, the first in %s; want one in %s:\n%.1500s", account, len(found), d.folder, folder, d.text)
	}
	header, body, _ := strings.Cut(m.text, "\n\n")
	gotHeader, gotBody, _ := strings.Cut(d.text, "\n\n")
	if !strings.Contains(gotHeader, header[strings.Index(header, "From: "):]) || gotBody != body {
		h.Fatalf("the message has changed, its body from %d bytes to %d:\n%.1500s", len(body), len(gotBody), d.text)
	}
	return d
}

// field checks all the values of a field.
func (h host) field(header mail.Header, name string, want ...string) {
	h.Helper()
	if got := header[name]; !slices.Equal(got, want) {
		h.Errorf("%s is %q, want %q, in %q", name, got, want, header)
	}
}

// The values of X-Spam-Flag.
var flagged, unflagged = []string{"YES"}, []string{}

// stamped checks that there is one stamp, flagged or unflagged.
func (h host) stamped(header mail.Header, flag []string) {
	h.Helper()
	h.field(header, "X-Spam-Flag", flag...)
	if own := header["X-Chaff"]; len(own) != 1 || strings.HasPrefix(own[0], "spam; ") != (len(flag) > 0) {
		h.Errorf("X-Chaff is %q beside the flag %q", own, flag)
	}
}

// sorts checks the verdicts of a model that has learned the examples. Spam is to
// arrive in spamFolder.
func (h host) sorts(deliver func(message) message, spamFolder string) {
	h.Helper()
	h.stamped(h.arrives(user, inbox, deliver(ham.message())).header, unflagged)
	h.stamped(h.arrives(user, inbox, deliver(awkward.message())).header, unflagged)
	h.stamped(h.arrives(user, spamFolder, deliver(spam.message())).header, flagged)

	forged := h.arrives(user, inbox, deliver(ham.message("x-spam-flag:\n YES", "X-Chaff: spam"))).header
	h.stamped(forged, unflagged)
	h.field(forged, "X-Chaff-Was-X-Spam-Flag", "YES")
	h.field(forged, "X-Chaff-Was-X-Chaff", "spam")
	h.stamped(h.arrives(user, spamFolder, deliver(spam.message("X-Spam-Flag: NO", "X-SPAM-FLAG: NO"))).header, flagged)
}

// send hands a message for the user to the host's mail server.
func (h host) send(m message) message { return h.sendTo(nil, m, user) }

func (h host) sendTo(login smtp.Auth, m message, accounts ...string) message {
	h.Helper()
	var to []string
	for _, account := range accounts {
		to = append(to, account+"@example.org")
	}
	testkit.Check(h.T, smtp.SendMail("127.0.0.1:25", login, "sender@example.org", to, []byte(m.text)))
	return m
}

// holds checks how many messages a model has learned.
func (h host) holds(model string, hams, spams int) {
	h.Helper()
	var info struct{ Documents map[string]int }
	testkit.Check(h.T, json.Unmarshal([]byte(h.sh(root, "chaff info --json -m "+model)), &info))
	if info.Documents["ham"] != hams || info.Documents["spam"] != spams {
		h.Fatalf("%s holds %v, want %d ham and %d spam", model, info.Documents, hams, spams)
	}
}

// examples is how many messages each of the example mailboxes has.
const examples = 24
