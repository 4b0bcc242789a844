//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chaff/chaff/internal/testkit"
)

const ownModel = "/home/user/.local/share/chaff/model.chaff"

func TestProcmail(t *testing.T) {
	onHost(t, []string{"procmail"}, func(h host) {
		h.makeMaildir()
		h.follow(user, "procmail")
		deliver := h.agent("procmail")
		h.learnsAtHome(deliver)

		h.sh(user, "echo damaged >"+ownModel)
		m := deliver(spam.message("X-Spam-Flag: YES"))
		if d := h.arrives(user, inbox, m); d.text != m.text {
			h.Errorf("with a damaged model, the message became:\n%s", d.text)
		}
	})
}

func TestMaildrop(t *testing.T) {
	onHost(t, []string{"maildrop"}, func(h host) {
		h.makeMaildir()
		h.follow(user, "maildrop")
		h.learnsAtHome(h.agent("maildrop"))

		h.sh(user, "echo damaged >"+ownModel)
		m := ham.message()
		if _, _, status := h.try(user, "maildrop", m.text); status != 75 || find(user, m) != nil {
			h.Errorf("with a damaged model, maildrop exited %d and delivered %v; want 75 and nothing", status, find(user, m))
		}
	})
}

func (h host) makeMaildir() { h.sh(user, "mkdir -p Maildir/cur Maildir/new Maildir/tmp") }

// agent returns a function that delivers to the user with a program.
func (h host) agent(program string) func(message) message {
	return func(m message) message {
		h.Helper()
		h.pipe(user, program, m.text)
		return m
	}
}

// learnsAtHome takes an account from having no model to having corrected one.
func (h host) learnsAtHome(deliver func(message) message) {
	first := deliver(spam.message())
	h.stamped(h.arrives(user, inbox, first).header, unflagged)
	fileAsRead := func(folder string) {
		path := find(user, first)[0].path
		testkit.Check(h.T, os.Rename(path, filepath.Join(folderPath(user, folder), "cur", "first:2,S")))
		h.follow(user, "Learn from your Maildir")
	}

	h.sh(user, "chaff train --ham /opt/chaff/examples/ham.mbox --spam /opt/chaff/examples/spam.mbox")
	fileAsRead(inbox)
	h.holds(ownModel, examples+1, examples)
	fileAsRead(junk)
	h.holds(ownModel, examples, examples+1)
	h.sorts(deliver, junk)

	h.pipe(user, "chaff train --spam -", h.arrives(user, inbox, deliver(missed.message())).text)
	h.arrives(user, junk, deliver(missed.message()))
	h.denied(colleague, "cat "+ownModel)
}
