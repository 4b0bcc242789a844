//go:build linux

package integration

import (
	"net/smtp"
	"strings"
	"testing"
)

func TestSpamc(t *testing.T) {
	onHost(t, []string{"spamc"}, func(h host) {
		h.follow(root, "Install the server", "spamc")
		exits := func(account, command string, m message, want int) {
			h.Helper()
			if stdout, stderr, status := h.try(account, command, m.text); status != want {
				h.Errorf("as %s, %s exited %d, want %d: %s%s", account, command, status, want, stdout, stderr)
			}
		}
		large := awkward.message()
		stamped := h.pipe(user, "spamc", large.text)
		h.stamped(headerOf(stamped), unflagged)
		if !strings.HasSuffix(stamped, large.text) {
			h.Errorf("the message has changed:\n%.1500s", stamped)
		}
		exits(user, "spamc -c", spam.message(), 1)

		m := missed.message()
		exits(user, "spamc -c", m, 0)
		h.pipe(user, "spamc -L spam", h.pipe(user, "spamc", m.text))
		exits(user, "spamc -c", missed.message(), 1)
		exits(colleague, "spamc -c", missed.message(), 0)
		h.pipe(user, "spamc -L ham", m.text)
		exits(user, "spamc -c", missed.message(), 0)
		h.holds(personalModel, 1, 0)
		h.pipe(user, "spamc -L forget", m.text)
		h.holds(personalModel, 0, 0)

		h.sh(root, "echo damaged >"+sharedModel)
		exits(user, "spamc -x -X", m, 74) // which the page warns of
		for _, failure := range []string{"true", "systemctl stop chaffd"} {
			h.sh(root, failure)
			if got := h.pipe(user, "spamc --connect-retries 1", m.text); got != m.text {
				h.Errorf("without a verdict, the message became:\n%s", got)
			}
			exits(user, "spamc --connect-retries 1 -x || exit 75", m, 75)
		}
	})
}

func TestSpamassMilter(t *testing.T) {
	onHost(t, append([]string{"postfix", "spamass-milter"}, dovecotPrograms...), func(h host) {
		h.startPostfix()
		h.startDovecot()
		h.follow(root, "Install the server", "Deliver through Dovecot", "File spam, with an allow-list", "spamc", "spamass-milter")
		for _, m := range []message{ham.message(), awkward.message(), ham.message("X-Spam-Flag: YES")} {
			header := h.arrives(user, inbox, h.send(m)).header
			h.field(header, "X-Spam-Flag")
			if status := header.Get("X-Spam-Status"); !strings.HasPrefix(status, "No, score=") {
				h.Errorf("the status of ham is %q", status)
			}
		}
		h.arrives(user, junk, h.send(spam.message("X-Spam-Flag: NO")))

		// These options act on any message that has the flag, whatever its value.
		restartWith := func(options string) {
			h.write(root, "/etc/default/spamass-milter", `OPTIONS="`+options+`"`)
			h.sh(root, "systemctl restart spamass-milter")
		}
		restartWith("-m -b " + colleague + "@example.org")
		h.arrives(user, inbox, h.send(ham.message()))
		h.arrives(colleague, junk, h.send(spam.message()))

		restartWith("-r -1")
		h.arrives(user, inbox, h.send(ham.message()))
		err := smtp.SendMail("127.0.0.1:25", nil, "sender@example.org", []string{"user@example.org"}, []byte(spam.message().text))
		if err == nil || !strings.HasPrefix(err.Error(), "550 ") {
			h.Errorf("sending spam gave %v, want it rejected", err)
		}

		h.sh(root, "echo damaged >"+sharedModel)
		h.field(h.arrives(user, inbox, h.send(spam.message("X-Spam-Flag: YES"))).header, "X-Spam-Flag")
	})
}
