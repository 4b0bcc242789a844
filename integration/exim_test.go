//go:build linux

package integration

import (
	"os"
	"testing"
)

func TestExim(t *testing.T) {
	exim := "$CHAFF_EXIM/usr/sbin/exim4"
	if os.Getenv("CHAFF_EXIM") != "" {
		exim = os.ExpandEnv(exim)
	}
	onHost(t, append([]string{exim}, dovecotPrograms...), func(h host) {
		h.startExim()
		h.follow(root, "Install the server", "Exim")
		h.sorts(h.send, inbox)

		// Exim puts fields of its own on what it shows chaffd, and others on what it delivers.
		m := h.send(missed.message())
		h.stamped(h.arrives(user, inbox, m).header, unflagged)
		h.startDovecot()
		h.follow(root, "File spam, with an allow-list", "Learn from moves")
		h.move(user, m, inbox, junk)
		h.stamped(h.arrives(user, inbox, h.send(missed.message())).header, flagged)

		h.pipe(root, "spamc -U "+socket+" -L ham", h.arrives(user, junk, m).text)
		h.holds(sharedModel, examples+1, examples)
		h.stamped(h.arrives(user, inbox, h.send(missed.message())).header, unflagged)

		h.sh(root, "systemctl stop chaffd")
		h.field(h.arrives(user, inbox, h.send(spam.message("X-Spam-Flag: NO"))).header, "X-Spam-Flag")
		h.sh(root, "grep spamd /var/log/exim4/paniclog")
	})
}
