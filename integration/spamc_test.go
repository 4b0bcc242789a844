//go:build linux

package integration

import (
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

		h.sh(root, "systemctl stop chaffd")
		if got := h.pipe(user, "spamc --connect-retries 1", m.text); got != m.text {
			h.Errorf("with chaffd down, the message became:\n%s", got)
		}
		exits(user, "spamc --connect-retries 1 -x -X", m, 75)
	})
}
