//go:build linux

package integration

import (
	"net/smtp"
	"os"
	"testing"

	classify "github.com/chaff/chaff/classifier/spam"
)

const personalModel = "/var/lib/chaff/users/user.chaff"

// onMailHost runs a test for each version of Dovecot. It starts that and Postfix,
// with all that the recipes for them share.
func onMailHost(t *testing.T, test func(host)) {
	t.Parallel()
	for version, system := range map[string]string{"2.3": "/", "2.4": debian13()} {
		t.Run(version, func(t *testing.T) {
			onSystem(t, system, append([]string{"postfix"}, dovecotPrograms...), func(h host) {
				if got := h.dovecotVersion(); got != version {
					h.Fatalf("%s has Dovecot %s", system, got)
				}
				h.startPostfix()
				h.startDovecot()
				h.follow(root, "Install the server", "Deliver through Dovecot", "File spam, with an allow-list", "Learn from moves")
				test(h)
			})
		})
	}
}

func TestMovesByAppend(t *testing.T) {
	onMailHost(t, func(h host) {
		h.follow(root, "Postfix milter")
		h.upload(user, junk, h.arrives(user, inbox, h.send(missed.message())).text)
		h.holds(sharedModel, examples, examples+1)

		caught := h.arrives(user, junk, h.send(spam.message())).text
		h.upload(user, "Trash", caught)
		h.upload(user, inbox, ham.message().text)
		h.holds(sharedModel, examples, examples+1)
		h.upload(user, inbox, caught)
		h.holds(sharedModel, examples+1, examples+1)
	})
}

func TestPostfixMilter(t *testing.T) {
	onMailHost(t, func(h host) {
		h.follow(root, "Postfix milter")
		h.filesSpam()

		m := h.send(missed.message())
		h.stamped(h.arrives(user, inbox, m).header, unflagged)
		h.move(user, m, inbox, junk)
		h.holds(sharedModel, examples, examples+1)
		again := h.sendTo(nil, missed.message(), user, colleague)
		h.stamped(h.arrives(user, junk, again).header, flagged)
		h.arrives(colleague, junk, again)

		h.move(user, again, junk, "Trash")
		h.move(colleague, again, junk, "Deleted Messages")
		h.holds(sharedModel, examples, examples+1)

		h.move(user, m, junk, inbox)
		h.holds(sharedModel, examples+1, examples)
		h.arrives(user, inbox, h.send(missed.message()))

		// Training as root takes effect at once, and does not shut the server out.
		h.pipe(root, "chaff train -m "+sharedModel+" --spam -", m.text)
		last := h.send(missed.message())
		h.arrives(user, junk, last)
		h.move(user, last, junk, "Archive")
		h.holds(sharedModel, examples+1, examples+1)

		own := h.sendTo(smtp.PlainAuth("", colleague, password, "127.0.0.1"), spam.message(), user)
		h.field(h.arrives(user, inbox, own).header, "X-Chaff")

		h.keepsOut()
		h.survivesOutage()

		// Sites that deliver with dovecot-lda run it as the recipient.
		h.sh(root, "chmod 666 /var/log/dovecot")
		h.arrives(user, junk, h.agent("/usr/lib/dovecot/dovecot-lda")(spam.message("X-Spam-Flag: YES")))
	})
}

func TestPersonalModels(t *testing.T) {
	onMailHost(t, func(h host) {
		h.follow(root, "Personal models")
		h.filesSpam()

		m := h.send(missed.message())
		h.arrives(user, inbox, m)
		if _, err := os.Stat(personalModel); !os.IsNotExist(err) {
			h.Errorf("before any correction, looking for the personal model gave %v", err)
		}
		h.move(user, m, inbox, junk)
		h.holds(personalModel, 0, 1)
		h.holds(sharedModel, examples, examples)
		again := h.sendTo(nil, missed.message(), "User+shop", colleague)
		h.stamped(h.arrives(user, junk, again).header, flagged)
		h.stamped(h.arrives(colleague, inbox, again).header, unflagged)

		h.move(user, again, junk, "Trash")
		h.holds(personalModel, 0, 1)
		h.move(user, m, junk, inbox)
		h.holds(personalModel, 1, 0)
		h.arrives(user, inbox, h.send(missed.message()))

		h.keepsOut()
		h.survivesOutage()

		// When chaffd says "try later" spamc exits 74, which must not bounce the mail.
		h.sh(root, "echo damaged >"+sharedModel)
		h.field(h.arrives(user, inbox, h.send(spam.message())).header, "X-Chaff")
	})
}

// filesSpam checks that spam goes to Junk unless its sender is on the
// allow-list, in which case the user's own script sees it.
func (h host) filesSpam() {
	h.sorts(h.send, junk)
	h.write(user, "~/.dovecot.sieve", `require "imap4flags"; addflag "\\Flagged";`)
	for from, folder := range map[string]string{
		"Billing <billing@example.net>":             inbox,
		"orders@partner.example":                    inbox,
		`"billing@example.net" <win@lucky.example>`: junk,
	} {
		d := h.arrives(user, folder, h.send(letter{from, spam.subject, classify.GTUBE + "\n"}.message()))
		h.stamped(d.header, flagged)
		if marked := d.path[len(d.path)-1] == 'F'; marked != (folder == inbox) {
			h.Errorf("mail from %s is at %s; want it flagged only in the inbox", from, d.path)
		}
	}
	h.sh(user, "rm ~/.dovecot.sieve")
}

// keepsOut checks that a user has neither the models nor the socket.
func (h host) keepsOut() {
	h.denied(user, "cat "+sharedModel)
	h.denied(user, "spamc --log-to-stderr --connect-retries 1 -K -U "+socket)
}

// survivesOutage checks that mail arrives and can be moved while chaffd is
// down, and is judged again once it is back.
func (h host) survivesOutage() {
	h.sh(root, "if grep -E 'Error|Fatal|level=WARN' /var/log/dovecot /var/log/chaffd; then exit 1; fi")
	h.sh(root, "systemctl stop chaffd")
	m := h.send(awkward.message())
	h.field(h.arrives(user, inbox, m).header, "X-Chaff")
	h.move(user, m, inbox, junk)
	h.arrives(user, junk, m)
	h.await("Dovecot to log the failure", func() bool {
		_, _, status := h.try(root, "grep 'Error.*learn' /var/log/dovecot", "")
		return status == 0
	})

	h.sh(root, "systemctl restart chaffd")
	h.arrives(user, junk, h.send(spam.message()))
}
